//! `libur_loader.so.0`: finds adapters, and passes each call to the one that owns its handle.
//!
//! A call goes down this list, and no module uses one from an earlier line.
//!
//! - `exports`: the symbols, where any panic stops
//! - `older`: brings a call of an older `release` up to date
//! - `entry`: takes it through the layers that are on, and picks who answers it
//! - `init`, `discovery`, `config`, `selector`, `arguments`: the loader's own answers
//! - `layers`: checks and tracing
//! - `dispatch`: passes it to its adapter
//! - `last_result`, `bystander`, `outcomes`, `adapter`, `handle`: what the loader knows of the adapters
//!
//! Two locks are held while an adapter runs, and come before all others: the count of
//! initialisations, and the turn to release a kernel. No other lock is held while one is taken.

#![allow(non_snake_case, reason = "entry points and their parameters keep the spec's names")]
#![allow(clippy::too_many_arguments, reason = "the spec's signatures")]
#![allow(clippy::missing_safety_doc, reason = "an entry point's contract is the spec's")]

mod adapter;
mod arguments;
mod bystander;
mod config;
mod discovery;
mod dispatch;
mod entry;
mod exports;
mod handle;
mod init;
mod last_result;
mod layers;
mod older;
mod outcomes;
mod query;
mod release;
mod selector;
