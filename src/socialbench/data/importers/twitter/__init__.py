"""Twitter: the API's JSON, twarc's CSV files, and a user's own archive."""
