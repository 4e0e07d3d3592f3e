"""What the hashtag methods share."""
