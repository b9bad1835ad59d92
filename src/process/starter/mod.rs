//! Chooses how a process starts. Both platforms have the same interface.

cfg_select! {
    unix => {
        mod strategies;
        mod unix;
        pub(super) use unix::ProcessStarter;
    }
    windows => {
        mod windows;
        pub(super) use windows::ProcessStarter;
    }
}
