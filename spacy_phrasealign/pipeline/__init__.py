"""The spaCy components: the only place that joins the parts."""
