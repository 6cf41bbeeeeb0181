//! Database settings, logins and poolers.
