//! Prepares meshes and textures on other threads, so that streaming them in stalls no frame.

use std::hash::Hash;
use std::sync::{Arc, Mutex, Weak};
use std::thread;

use rustc_hash::FxHashMap;

/// What a real-time frame may spend on things that can wait.
pub struct Allowance {
    /// Bytes to upload. The last item may overdraw them, so nothing starves.
    pub bytes: u64,
    /// Whether slow work goes to another thread.
    pub background: bool,
}

/// Where a job leaves its product.
type Shelf<T> = Mutex<Option<T>>;

/// The jobs under way, by what each makes. Dropping a shelf cancels its job, unless that has begun.
pub struct Workshop<K, T> {
    shelves: FxHashMap<K, Arc<Shelf<T>>>,
    bytes_of: fn(&T) -> u64,
}

impl<K: Hash + Eq, T: Send + 'static> Workshop<K, T> {
    pub fn new(bytes_of: fn(&T) -> u64) -> Self {
        Self { shelves: FxHashMap::default(), bytes_of }
    }

    /// Returns the products of as many `wanted` jobs as are done and allowed, in order, and cancels all other jobs.
    ///
    /// Jobs that are `quick` are done here and now.
    pub fn collect<J: FnOnce() -> T + Send + 'static>(
        &mut self,
        wanted: impl IntoIterator<Item = (K, J)>,
        quick: bool,
        allowance: &mut Allowance,
    ) -> Vec<(K, T)> {
        let mut earlier = std::mem::take(&mut self.shelves);
        let (mut orders, mut done) = (Vec::new(), Vec::new());
        for (key, job) in wanted {
            let is_allowed = allowance.bytes > 0;
            let product = match earlier.remove(&key) {
                Some(shelf) => {
                    let product = shelf.lock().ok().and_then(|mut product| product.take_if(|_| is_allowed));
                    product.ok_or(Some(shelf))
                }
                None if quick || !allowance.background => is_allowed.then(job).ok_or(None),
                None => {
                    let shelf = Arc::default();
                    orders.push((Arc::downgrade(&shelf), job));
                    Err(Some(shelf))
                }
            };
            match product {
                Ok(product) => {
                    allowance.bytes = allowance.bytes.saturating_sub((self.bytes_of)(&product));
                    done.push((key, product));
                }
                Err(shelf) => self.shelves.extend(shelf.map(|shelf| (key, shelf))),
            }
        }
        // Rayon's threads are left free, since frames wait for those. Without a thread, the next call tries again.
        if !orders.is_empty() && thread::Builder::new().name("streaming".into()).spawn(|| work(orders)).is_err() {
            self.shelves.clear();
        }
        done
    }
}

fn work<T>(orders: Vec<(Weak<Shelf<T>>, impl FnOnce() -> T)>) {
    for (shelf, job) in orders {
        let Some(shelf) = shelf.upgrade() else { continue };
        let product = job();
        if let Ok(mut place) = shelf.lock() {
            *place = Some(product);
        }
    }
}
