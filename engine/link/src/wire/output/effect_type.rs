//! The kinds of force, for the `effect_type` of a vibration or a wheel effect.

named_constants! { u32, "effect type":
    NONE = 0 "none",
    CONSTANT = 1 "constant",
    RAMP = 2 "ramp",
    SQUARE = 3 "square",
    SINE = 4 "sine",
    TRIANGLE = 5 "triangle",
    SAW_UP = 6 "saw up",
    SAW_DOWN = 7 "saw down",
    SPRING = 8 "spring",
    DAMPER = 9 "damper",
    INERTIA = 10 "inertia",
    FRICTION = 11 "friction",
}
