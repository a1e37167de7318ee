//! How alike two vectors of floats are.

use super::number::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Similarity {
    Cosine,
    Euclidean,
    DotProduct,
}

impl Similarity {
    pub(crate) fn from_name(name: &str) -> Option<Similarity> {
        match name.to_ascii_lowercase().as_str() {
            "cosine" => Some(Similarity::Cosine),
            "euclidean" => Some(Similarity::Euclidean),
            "dot_product" => Some(Similarity::DotProduct),
            _ => None,
        }
    }

    /// From 0 to 1 for vectors of unit length, where 1 is the most alike.
    pub(crate) fn score(self, left: &[u8], right: &[u8]) -> f32 {
        let sum = |term: fn(f32, f32) -> f32| floats(left).zip(floats(right)).map(|(a, b)| term(a, b)).sum::<f32>();
        match self {
            Similarity::Euclidean => 1.0 / (1.0 + sum(|a, b| (a - b) * (a - b))),
            Similarity::DotProduct => (1.0 + sum(|a, b| a * b)) / 2.0,
            Similarity::Cosine => {
                let lengths = (f64::from(sum(|a, _| a * a)) * f64::from(sum(|_, b| b * b))).sqrt();
                (1.0 + (f64::from(sum(|a, b| a * b)) / lengths) as f32) / 2.0
            }
        }
    }

    pub(crate) fn is_zero(vector: &[u8]) -> bool {
        floats(vector).all(|number| number == 0.0)
    }

    /// Why an index cannot hold a vector or search for it.
    pub(crate) fn objection(self, vector: &[u8]) -> Option<String> {
        if let Some((index, number)) = floats(vector).enumerate().find(|(_, number)| !number.is_finite()) {
            return Some(format!("non-finite value at vector[{index}]={}", Number::Float(number)));
        }
        (self == Similarity::Cosine && Similarity::is_zero(vector))
            .then(|| "Zero vectors cannot be indexed or queried with cosine similarity".to_owned())
    }
}

fn floats(vector: &[u8]) -> impl Iterator<Item = f32> {
    vector.as_chunks().0.iter().copied().map(f32::from_be_bytes)
}
