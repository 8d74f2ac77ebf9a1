#pragma once

#include "compiler/targets/amd/registers.h"

#include <span>

/// The PM4 packets that the command processor reads.
namespace tepui::amd::pm4 {

// PACKET(name, opcode, the fewest words after the header)
#define TEPUI_PM4_PACKETS(PACKET)                                                                  \
   PACKET(NOP, 0x10, 0)                                                                            \
   PACKET(SET_BASE, 0x11, 3)                                                                       \
   PACKET(CLEAR_STATE, 0x12, 1)                                                                    \
   PACKET(INDEX_BUFFER_SIZE, 0x13, 1)                                                              \
   PACKET(DISPATCH_DIRECT, 0x15, 4)                                                                \
   PACKET(DISPATCH_INDIRECT, 0x16, 2)                                                              \
   PACKET(SET_PREDICATION, 0x20, 3)                                                                \
   PACKET(DRAW_INDIRECT, 0x24, 4)                                                                  \
   PACKET(DRAW_INDEX_INDIRECT, 0x25, 4)                                                            \
   PACKET(INDEX_BASE, 0x26, 2)                                                                     \
   PACKET(DRAW_INDEX_2, 0x27, 5)                                                                   \
   PACKET(CONTEXT_CONTROL, 0x28, 2)                                                                \
   PACKET(DRAW_INDIRECT_MULTI, 0x2c, 9)                                                            \
   PACKET(DRAW_INDEX_AUTO, 0x2d, 2)                                                                \
   PACKET(NUM_INSTANCES, 0x2f, 1)                                                                  \
   PACKET(WRITE_DATA, 0x37, 4)                                                                     \
   PACKET(DRAW_INDEX_INDIRECT_MULTI, 0x38, 9)                                                      \
   PACKET(WAIT_REG_MEM, 0x3c, 6)                                                                   \
   PACKET(INDIRECT_BUFFER, 0x3f, 3)                                                                \
   PACKET(COPY_DATA, 0x40, 5)                                                                      \
   PACKET(PFP_SYNC_ME, 0x42, 1)                                                                    \
   PACKET(EVENT_WRITE, 0x46, 1)                                                                    \
   PACKET(RELEASE_MEM, 0x49, 7)                                                                    \
   PACKET(DMA_DATA, 0x50, 6)                                                                       \
   PACKET(CONTEXT_REG_RMW, 0x51, 3)                                                                \
   PACKET(ACQUIRE_MEM, 0x58, 7)                                                                    \
   PACKET(LOAD_SH_REG_INDEX, 0x63, 4)                                                              \
   PACKET(SET_CONTEXT_REG, 0x69, 2)                                                                \
   PACKET(SET_SH_REG, 0x76, 2)                                                                     \
   PACKET(SET_UCONFIG_REG, 0x79, 2)                                                                \
   PACKET(SET_UCONFIG_REG_INDEX, 0x7a, 2)                                                          \
   PACKET(SET_SH_REG_INDEX, 0x9b, 2)                                                               \
   PACKET(LOAD_CONTEXT_REG_INDEX, 0x9f, 4)

enum opcode : uint8_t {
#define PACKET(name, number, words) name = number,
   TEPUI_PM4_PACKETS(PACKET)
#undef PACKET
};

namespace header {
/// `count` is one less than the words that follow.
constexpr bit_field predicate{0}, is_compute{1}, opcode{8, 8}, count{16, 14}, type{30, 2};
constexpr uint32_t packet_type = 3;
/// A NOP with nothing after it.
constexpr uint32_t padding = 0xffff1000;
} // namespace header

/// An address takes two words, the low one first.
constexpr uint64_t address_at(std::span<const uint32_t> body, size_t index)
{
   return body[index] | uint64_t(body[index + 1]) << 32;
}

/// Each kind of SET packet reaches one range of registers, by their distance in words.
struct register_space {
   uint32_t first;
   uint32_t end;

   constexpr bool holds(uint32_t address) const { return address >= first && address < end; }
};
constexpr register_space shader_space{0xb000, 0xc000}, context_space{0x28000, 0x29000},
   user_config_space{0x30000, 0x40000};

namespace set_register {
constexpr bit_field offset{0, 16}, index{28, 4};
}

namespace context_control {
constexpr bit_field update_enables{31};
}

namespace set_base {
constexpr uint32_t indirect_arguments = 1;
}

namespace indirect_buffer {
constexpr bit_field size{0, 20}, chain{20}, valid{23};
}

namespace dispatch_initiator {
constexpr bit_field compute_shader_en{0}, partial_tg_en{1}, force_start_at_000{2},
   use_thread_dimensions{5}, order_mode{6}, cs_w32_en{15};
}

namespace compute_num_thread {
constexpr bit_field full{0, 16}, partial{16, 16};
}

namespace draw_initiator {
constexpr bit_field source_select{0, 2}, use_opaque{6};
constexpr uint32_t from_memory = 0, auto_index = 2;
} // namespace draw_initiator

namespace draw_multi {
constexpr bit_field draw_index_register{0, 16}, count_indirect_enable{30}, draw_index_enable{31};
}

namespace set_predication {
constexpr bit_field draw_if_visible{8}, operation{16, 3};
constexpr uint32_t clear = 0, boolean64 = 3, boolean32 = 4;
} // namespace set_predication

/// For WRITE_DATA and COPY_DATA.
namespace data_control {
constexpr bit_field src_sel{0, 4}, dst_sel{8, 4}, is_64_bits{16}, wr_one_addr{16}, wr_confirm{20},
   engine_sel{30, 2};
enum place : uint8_t { in_register, in_memory, in_l2, immediate = 5, to_memory = 5, clock = 9 };
} // namespace data_control

namespace wait_reg_mem {
constexpr bit_field function{0, 3}, in_memory{4}, in_prefetcher{8};
enum comparison : uint8_t { always, less, less_equal, equal, not_equal, greater_equal, greater };
constexpr uint32_t poll_interval = 4;
} // namespace wait_reg_mem

namespace event {
constexpr bit_field type{0, 6}, index{8, 4};
enum kind : uint8_t {
   cs_partial_flush = 7,
   vs_partial_flush = 15,
   ps_partial_flush = 16,
   cache_flush_and_inv_ts = 20,
   zpass_done = 21,
   vgt_flush = 36,
   bottom_of_pipe_ts = 40,
   flush_and_inv_db_data_ts = 43,
   flush_and_inv_cb_data_ts = 45,
   cs_done = 47,
   ps_done = 48,
};
constexpr uint32_t zpass_index = 1, partial_flush_index = 4, end_of_pipe_index = 5;
/// ZPASS_DONE writes a counter for each render backend this far apart, with its top bit set.
constexpr uint32_t zpass_stride = 16;
constexpr uint64_t zpass_valid = uint64_t(1) << 63;
} // namespace event

namespace release_mem {
constexpr bit_field glv_inv{14}, gl1_inv{15}, gl2_wb{21};
constexpr bit_field int_sel{24, 3}, data_sel{29, 3};
constexpr uint32_t after_write_confirm = 3;
enum data : uint8_t { no_data, data32, data64, timestamp };
} // namespace release_mem

namespace dma_data {
constexpr bit_field dst_sel{20, 2}, src_sel{29, 2}, cp_sync{31};
constexpr bit_field byte_count{0, 26}, address_modes{26, 4}, raw_wait{30};
enum place : uint8_t { by_address, gds, given_word = 2, nowhere = 2, through_l2 };
} // namespace dma_data

/// The last word of ACQUIRE_MEM: what to do with each cache.
namespace gcr_cntl {
constexpr bit_field gli_inv{0, 2}, glm_wb{4}, glm_inv{5}, glk_inv{7}, glv_inv{8}, gl1_inv{9},
   gl2_inv{14}, gl2_wb{15};
}

} // namespace tepui::amd::pm4
