/** Returns a deterministic generator (MINSTD) of integers from 0 to `upperBound - 1`. */
export function createRandomGenerator(seed) {
  let state = seed
  return function getRandomInteger(upperBound) {
    state = (state * 48271) % 2147483647
    return state % upperBound
  }
}
