//! The animations' clock.

#[derive(Clone, Copy)]
pub struct Playback {
    time: f64,
    is_playing: bool,
}

impl Playback {
    pub fn new(time: f64, is_playing: bool) -> Self {
        Self { time, is_playing }
    }

    /// In seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    pub fn toggle(&mut self) {
        self.is_playing = !self.is_playing;
    }

    pub fn pause_at(&mut self, time: f64) {
        *self = Self::new(time, false);
    }

    /// Moves on if playing, and starts again after `duration`.
    pub fn advance(&mut self, seconds: f64, duration: f64) {
        if self.is_playing && duration > 0.0 {
            self.time = (self.time + seconds) % duration;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_loops_while_playing_and_holds_while_paused() {
        let mut playback = Playback::new(1.5, true);
        playback.advance(1.0, 2.0);
        assert_eq!(playback.time(), 0.5);
        playback.advance(1.0, 0.0);
        playback.toggle();
        playback.advance(1.0, 2.0);
        assert_eq!(playback.time(), 0.5);
    }
}
