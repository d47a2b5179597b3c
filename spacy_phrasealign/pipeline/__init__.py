"""The spaCy components. They hold configuration and models, and call the stages."""
