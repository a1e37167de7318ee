CREATE TABLE items (k int PRIMARY KEY, v int);
CREATE TABLE events (k int, c int, tags set<int>, s int STATIC, PRIMARY KEY (k, c));
CREATE TABLE counts (k int PRIMARY KEY, n counter);
CREATE TABLE notes (k int PRIMARY KEY, body text);
