//! Finds the sentences that lie close together, by an exact matrix product.

use candle_core::{Device, Result, Tensor};
use rayon::prelude::*;

/// Below this cosine, two sentences are not asked about. At 0.6, no more duplicates were found, and more mistakes made.
const MIN_SIMILARITY: f32 = 0.7;
/// How many neighbours of a sentence are proposed, which bounds the work in a store of look-alikes.
const MOST_NEIGHBOURS: usize = 8;
/// The product grows with the square of this, and takes a few minutes here.
const LARGEST_GROUP: usize = 200_000;
/// Rows of the product that are in memory at once, on each thread.
const BLOCK: usize = 128;

pub(super) fn admit(sentences: usize) -> std::result::Result<(), String> {
    let problem = || format!("one scope has {sentences} different sentences, and it compares {LARGEST_GROUP} at most");
    (sentences <= LARGEST_GROUP).then_some(()).ok_or_else(problem)
}

/// A vector's direction, in a byte a dimension.
pub(super) fn pack(vector: &[f32]) -> Vec<u8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    vector.iter().map(|value| ((value / largest * f32::from(i8::MAX)).round() as i8).cast_unsigned()).collect()
}

/// The positions of each packed vector and of its nearest others.
pub(super) fn pairs(vectors: &[Vec<u8>]) -> Result<Vec<(usize, usize)>> {
    let Some(first) = vectors.first() else { return Ok(Vec::new()) };
    let values: Vec<_> = vectors.iter().flatten().map(|byte| f32::from(byte.cast_signed())).collect();
    let all = Tensor::from_vec(values, (vectors.len(), first.len()), &Device::Cpu)?;
    // Products of bytes add up exactly in single precision, so no order of summing changes the result.
    let lengths: Vec<f32> = all.sqr()?.sum(1)?.sqrt()?.to_vec1()?;
    let nearest = |own: usize, products: Vec<f32>| {
        let cosines = products.into_iter().zip(&lengths).map(|(product, length)| product / (length * lengths[own]));
        let mut near: Vec<_> =
            cosines.enumerate().filter(|&(at, cosine)| cosine >= MIN_SIMILARITY && at != own).collect();
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        near.into_iter().take(MOST_NEIGHBOURS).map(move |(other, _)| (own, other))
    };
    let blocks = (0..vectors.len()).into_par_iter().step_by(BLOCK).map(|start| {
        let products = all.narrow(0, start, BLOCK.min(vectors.len() - start))?.matmul(&all.t()?)?.to_vec2()?;
        Ok((start..).zip(products).flat_map(|(own, products)| nearest(own, products)).collect::<Vec<_>>())
    });
    Ok(blocks.collect::<Result<Vec<_>>>()?.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_vectors_that_point_the_same_way_are_paired() {
        let vectors = [[1.0, 0.0], [0.0, 3.0], [20.0, 1.0], [-1.0, 0.0], [0.0, 0.0]].map(|vector| pack(&vector));
        assert_eq!(pairs(&vectors).unwrap(), [(0, 2), (2, 0)]);
    }

    #[test]
    fn look_alikes_get_a_bounded_number_of_neighbours() {
        let vectors = vec![pack(&[1.0, 2.0]); BLOCK + 20];
        assert_eq!(pairs(&vectors).unwrap().len(), vectors.len() * MOST_NEIGHBOURS);
    }
}
