mod aggregator;
#[cfg(unix)]
mod scheduling;
mod selector;
