//! A real-time renderer for scenes with thousands of shadow-casting lights.
