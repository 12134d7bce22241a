//! The CPU time of the engine's threads, apart from the driver's.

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
    ///
    /// A thread can portably read only its own clock, so each worker is woken for it. That errs against the engine,
    /// by some microseconds a worker.
    pub fn during<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let read_workers = || rayon::broadcast(|_| ThreadTime::now().as_duration());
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
