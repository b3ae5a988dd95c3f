// Keeps user ids unique, and indexes them.
:param {};
CREATE CONSTRAINT recgraph_user IF NOT EXISTS FOR (user:User) REQUIRE user.id IS UNIQUE
