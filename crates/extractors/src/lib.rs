//! Learns facts, preferences, fixes and workflows from sessions.
