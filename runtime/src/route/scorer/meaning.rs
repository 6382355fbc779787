//! What a text means, as a vector: the sum of its terms' vectors, or what an encoder makes of it.

use std::fmt;
use std::sync::Arc;

use super::features::{Feature, Form};
use super::simd::{BLOCK, widely};
use super::vectors::{DIMENSIONS, UNIT_LENGTH, Vector};
use crate::route::encoder::{Encoder, EncoderError};

/// Added to a text's squared length, so that a few plain words are not much like anything.
pub(super) const DAMPING: f32 = 0.7;
/// What a word without a vector adds to that length: it may be the subject.
const UNKNOWN_LENGTH: f32 = 0.3;
/// Dot products work on this many floats at once.
const LANES: usize = 32;
/// An embedding of length 1 is stored at this length.
const ENCODED_LENGTH: f32 = 4096.0;
/// The same request in three languages. An encoder that finds them alike is multilingual.
const TRANSLATIONS: [&str; 3] = [
    "Where can I buy fresh bread in the morning?",
    "Wo kann ich morgens frisches Brot kaufen?",
    "早上在哪里可以买到新鲜的面包？",
];
const TRANSLATION_COSINE: f32 = 0.6;
/// Requests on unrelated subjects. Their mean is what an encoder puts into any text.
const BACKGROUND: &str = "Who painted this picture?|Water the tomatoes twice a week.|\
    My knee hurts when I run.|Explain how volcanoes form.|The printer is out of paper.|\
    Can you check the spelling of this letter?|How much does a new roof cost?|\
    I'd like to learn chess.|Why did the Roman Empire fall?|Rename the second column.|\
    What do owls eat?|Find a plumber near the harbour.|Is the election next month?|\
    That sounds fine to me.|Show the last three results.|Our team lost the match.";

/// A vector in whole numbers, and the factor that gives it a length of about 1.
#[derive(Clone, Debug, Default)]
pub struct Meaning {
    pub(super) values: Vec<i16>,
    pub(super) scale: f32,
}

impl Meaning {
    /// Becomes the sum of the features' vectors.
    pub(super) fn sum(&mut self, features: &[Feature]) {
        let vectors = features
            .iter()
            .filter_map(|it| Some((it.vector?, it.count)));
        self.values.resize(DIMENSIONS, 0);
        let squares = widely(
            #[inline(always)]
            || {
                let sum = Vector::sum(vectors);
                self.values.copy_from_slice(&sum);
                let floats = sum.map(f32::from);
                dot(&floats, &floats)
            },
        );
        let unknown = features
            .iter()
            .filter(|it| it.vector.is_none() && it.form == Form::Word);
        let unknown: f32 = unknown.map(|it| it.weight * UNKNOWN_LENGTH).sum();
        self.scale = 1.0 / (squares + (DAMPING + unknown) * UNIT_LENGTH * UNIT_LENGTH).sqrt();
    }

    pub(super) fn floats(&self) -> Vec<f32> {
        let scaled = self.values.iter().map(|&it| f32::from(it) * self.scale);
        scaled.collect()
    }
}

/// A host's encoder, and what it takes to use its embeddings as the vectors are used.
pub struct Calibrated {
    encoder: Box<dyn Encoder>,
    mean: Vec<f32>,
    /// Whether it reads a query in any language, whatever the manifest's.
    pub is_multilingual: bool,
}

impl Calibrated {
    pub fn new(encoder: Box<dyn Encoder>) -> Result<Arc<Self>, EncoderError> {
        let mut calibrated = Self {
            mean: vec![0.0; encoder.encode(TRANSLATIONS[0])?.len()],
            encoder,
            is_multilingual: false,
        };
        let (mut mean, texts) = (vec![0.0; calibrated.dimensions()], BACKGROUND.split('|'));
        let share = 1.0 / texts.clone().count() as f32;
        for text in texts {
            add(&mut mean, &calibrated.centred(text)?, share);
        }
        mean.truncate(calibrated.mean.len());
        calibrated.mean = mean;
        let [first, second, third] = TRANSLATIONS.map(|text| calibrated.centred(text));
        let first = first?;
        calibrated.is_multilingual =
            dot(&first, &second?).min(dot(&first, &third?)) > TRANSLATION_COSINE;
        Ok(Arc::new(calibrated))
    }

    pub(super) fn dimensions(&self) -> usize {
        self.mean.len().next_multiple_of(BLOCK)
    }

    pub(super) fn encode(&self, text: &str) -> Result<Meaning, EncoderError> {
        let values = self.centred(text)?.into_iter();
        Ok(Meaning {
            values: values.map(|it| (it * ENCODED_LENGTH) as i16).collect(),
            scale: 1.0 / ENCODED_LENGTH,
        })
    }

    fn centred(&self, text: &str) -> Result<Vec<f32>, EncoderError> {
        let mut values = self.encoder.encode(text)?;
        let (got, usual) = (values.len(), self.mean.len());
        if got != usual || got == 0 || !values.iter().all(|value| value.is_finite()) {
            let fault = "an embedding must have finite values, and as many as the first";
            return Err(format!("{fault}: this has {got}, and the first had {usual}").into());
        }
        values.resize(self.dimensions(), 0.0);
        normalize(&mut values);
        (values.iter_mut().zip(&self.mean)).for_each(|(value, mean)| *value -= mean);
        normalize(&mut values);
        Ok(values)
    }
}

impl fmt::Debug for Calibrated {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Encoder")
    }
}

// These two use `while`, since `for` takes several times as long in an unoptimised build script.

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; LANES];
    for (a, b) in (a.as_chunks::<LANES>().0.iter()).zip(b.as_chunks::<LANES>().0) {
        let mut lane = 0;
        while lane < LANES {
            sums[lane] += a[lane] * b[lane];
            lane += 1;
        }
    }
    // In halves, so that each step is one vector instruction.
    let mut half = LANES / 2;
    while half > 0 {
        let mut lane = 0;
        while lane < half {
            sums[lane] += sums[lane + half];
            lane += 1;
        }
        half /= 2;
    }
    sums[0]
}

#[inline]
pub(crate) fn add(sum: &mut [f32], values: &[f32], times: f32) {
    for (sum, values) in
        (sum.as_chunks_mut::<LANES>().0.iter_mut()).zip(values.as_chunks::<LANES>().0)
    {
        let mut lane = 0;
        while lane < LANES {
            sum[lane] += values[lane] * times;
            lane += 1;
        }
    }
}

/// Scales to a length of 1, unless all values are 0.
pub(crate) fn normalize(values: &mut [f32]) {
    let scale = 1.0 / dot(values, values).sqrt().max(f32::MIN_POSITIVE);
    values.iter_mut().for_each(|value| *value *= scale);
}
