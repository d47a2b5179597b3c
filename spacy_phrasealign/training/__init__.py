"""The steps behind project.yml: preparing corpora, training, calibrating and exporting."""
