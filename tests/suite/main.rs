//! The tests that use the library and the command from outside. They are one binary, which links once.

mod api;
mod benchmarks;
mod boards;
mod common;
mod completions;
mod counting;
mod dashboard;
mod disputes;
mod docs;
mod evidence;
mod folders;
mod gpus;
mod kept_journals;
mod layers;
mod library;
mod long_runs;
mod mishaps;
