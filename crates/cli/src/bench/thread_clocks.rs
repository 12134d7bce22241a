//! The CPU time of the engine's threads, apart from the driver's.

use std::time::Duration;

use cpu_time::{ProcessTime, ThreadTime};

/// Milliseconds for which each thread ran.
pub struct ThreadClocks {
    /// The thread that draws.
    pub main_ms: f64,
    /// The engine's pool.
    pub workers_ms: Vec<f64>,
    /// All other threads. A software driver does the GPU's work on these.
    pub driver_ms: f64,
}

impl ThreadClocks {
    /// Runs `work`, and tells how busy each thread was meanwhile.
    pub fn during<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let (process, workers, main) = (ProcessTime::now(), read_workers(), ThreadTime::now());
        let result = work();
        let main_ms = main.elapsed().as_secs_f64() * 1e3;
        let workers = read_workers().into_iter().zip(workers);
        let workers_ms = workers.map(|(after, before)| (after - before).as_secs_f64() * 1e3).collect();
        let mut clocks = Self { main_ms, workers_ms, driver_ms: 0.0 };
        clocks.driver_ms = (process.elapsed().as_secs_f64() * 1e3 - clocks.engine_ms()).max(0.0);
        (result, clocks)
    }

    pub fn engine_ms(&self) -> f64 {
        self.main_ms + self.workers_ms.iter().sum::<f64>()
    }
}

/// The CPU time of each worker so far, read without waking it: a woken worker spins a while before it sleeps again.
#[cfg(target_os = "linux")]
fn read_workers() -> Vec<Duration> {
    static CLOCKS: std::sync::LazyLock<Vec<libc::clockid_t>> = std::sync::LazyLock::new(|| {
        rayon::broadcast(|_| {
            let mut clock = 0;
            // SAFETY: the thread is the caller itself, and `clock` is valid for the write.
            unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
            clock
        })
    });
    let read = |&clock: &libc::clockid_t| {
        let mut time = libc::timespec::default();
        // SAFETY: `time` is valid for the write, and the global pool's threads never end.
        unsafe { libc::clock_gettime(clock, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    };
    CLOCKS.iter().map(read).collect()
}

/// The CPU time of each worker so far. Each is woken to read its own clock, which counts against the engine.
#[cfg(not(target_os = "linux"))]
fn read_workers() -> Vec<Duration> {
    rayon::broadcast(|_| ThreadTime::now().as_duration())
}
