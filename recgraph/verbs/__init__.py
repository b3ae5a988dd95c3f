"""What `Recommender`'s methods do: from options and ids to rows and notices."""
