//! Which blocks a walk is inside. A fact tagged with its block needs no removing afterwards.

/// A block that a walk has entered. The default is the function's body.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Scope {
    depth: u32,
    serial: u32,
}

impl Scope {
    /// How many blocks are around it.
    pub fn depth(self) -> u32 {
        self.depth
    }
}

/// The position of a walk.
#[derive(Default)]
pub struct Scopes {
    /// The serial number of each open block inside the function's body.
    open: Vec<u32>,
    entered: u32,
}

impl Scopes {
    pub fn enter(&mut self) {
        self.entered += 1;
        self.open.push(self.entered);
    }

    pub fn leave(&mut self) {
        self.open.pop();
    }

    pub fn current(&self) -> Scope {
        Scope { depth: self.open.len() as u32, serial: self.open.last().copied().unwrap_or(0) }
    }

    /// Whether the walk is still inside `scope`.
    pub fn is_open(&self, scope: Scope) -> bool {
        scope.depth == 0 || self.open.get(scope.depth as usize - 1) == Some(&scope.serial)
    }
}
