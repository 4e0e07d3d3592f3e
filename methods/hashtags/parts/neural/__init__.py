"""What the hashtag methods that are torch models share."""
