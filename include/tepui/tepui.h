/* Tepui's C API. */
#pragma once
