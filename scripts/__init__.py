"""The recipes behind project.yml: preparing corpora, training, calibrating and exporting."""
