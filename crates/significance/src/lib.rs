//! Decides which lights and casters deserve shadows.
