"""Relate: where two aligned texts differ in meaning."""
