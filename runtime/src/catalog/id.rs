//! The ids of a catalogue's rows.

macro_rules! ids {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// The limits on input keep every table far below 2³² rows.
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(UnitId SlotId VariableId ToolsetId);

/// The units that every catalogue starts with. One with no text is never sent.
impl UnitId {
    pub const CORE: Self = Self(0);
    pub const TAIL: Self = Self(1);
    /// Lists the author's guides.
    pub const INDEX: Self = Self(2);
    /// Lists toolsets and skills.
    pub const SKILL_INDEX: Self = Self(3);
    /// Tells the model about `load_guide`.
    pub const LOADING: Self = Self(4);
    /// Declares the delimiter.
    pub const NOTICE: Self = Self(5);
    pub const OPEN: Self = Self(6);
    pub const CLOSE: Self = Self(7);
    // The titles of lists.
    pub const ENDED: Self = Self(8);
    pub const MENTIONS: Self = Self(9);
    pub const NEW_TOOLS: Self = Self(10);
    pub const SCHEMAS: Self = Self(11);
    pub const LOAD_GUIDE: Self = Self(12);
}

/// The slots that every catalogue starts with, for late text that has no slot of the author's.
impl SlotId {
    pub const NOTES: Self = Self(0);
    pub const UNTRUSTED_NOTES: Self = Self(1);
    /// How many there are.
    pub const BUILT_IN: usize = 2;
}
