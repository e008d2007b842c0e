-- A report is the one address of a subject's head. It shows the newest result for that head.

-- +goose Up
CREATE TABLE reports (
    subject TEXT NOT NULL,
    head    TEXT NOT NULL,
    -- The token of the first result, which may be gone.
    address TEXT NOT NULL UNIQUE,
    token   TEXT NOT NULL UNIQUE,
    PRIMARY KEY (subject, head)
);
