"""Frozen pretrained encoders. Methods use `frozen`, `settings` and `defaults`; the rest serve those."""
