-- +goose Up
-- The accounts that the bot has posted as, by ID, since a login can pass to someone else.
CREATE TABLE accounts (
    forge   TEXT   NOT NULL,
    account BIGINT NOT NULL,
    PRIMARY KEY (forge, account)
);
