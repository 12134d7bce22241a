//! Shadow significance for C and C++. The interface is `include/lamplighter_significance.h`.
//!
//! # Safety
//!
//! Every function has the same contract. A pointer is either null, which is an error unless it is an empty array's,
//! or valid for what it names. One thread at a time may use an object.

#![allow(clippy::missing_safety_doc, reason = "the contract above covers every function")]

pub mod atlas;
pub mod boundary;
pub mod casters;
pub mod scene;
pub mod settings;
pub mod switchboard;
