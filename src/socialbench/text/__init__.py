"""Tokens, hashtags and duplicates in Chinese, English and Spanish posts."""
