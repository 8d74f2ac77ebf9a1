#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <cstdint>

namespace tepui {

/// Folds `value` into `seed`, spreading it over all bits.
constexpr uint64_t hash_combine(uint64_t seed, uint64_t value)
{
   const uint64_t product = (seed ^ value) * 0x9e3779b97f4a7c15;
   return product ^ (product >> 32);
}

/// std::hash leaves integers and pointers as they are, which clusters in a power-of-two table.
template <typename Key>
struct spread_hash {
   size_t operator()(const Key &key) const { return hash_combine(0, std::hash<Key>{}(key)); }
};

/// For look-up only: iterating one would make the output depend on addresses.
template <typename Key, typename Value, typename Hash = spread_hash<Key>,
          typename Equal = std::equal_to<Key>>
using hash_map = tsl::robin_map<Key, Value, Hash, Equal>;

template <typename Key, typename Hash = spread_hash<Key>, typename Equal = std::equal_to<Key>>
using hash_set = tsl::robin_set<Key, Hash, Equal>;

} // namespace tepui
