package vcs

import "time"

// ExpiryNotice is how long before a token expires its operator is warned.
const ExpiryNotice = 30 * 24 * time.Hour
