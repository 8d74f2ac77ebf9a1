#include "gallium/device/identity.h"

#include "util/build_key.h"
#include "util/version.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <cstring>

namespace tepui::gallium {

namespace {

void set_uuid(uint8_t (&uuid)[VK_UUID_SIZE], std::string_view text)
{
   const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
   std::memcpy(uuid, &hash, sizeof(uuid));
}

template <size_t Size>
void set_text(char (&field)[Size], std::string_view text)
{
   field[text.copy(field, Size - 1)] = '\0';
}

} // namespace

void identify(capabilities &device, std::string_view name)
{
   device.properties.driverVersion = VK_MAKE_API_VERSION(0, version[0], version[1], version[2]);
   set_text(device.properties.deviceName, name);
   set_text(device.properties12.driverName, "Tepui");
   set_text(device.properties12.driverInfo, fmt::format("Tepui {}", version_text));
   set_uuid(device.properties.pipelineCacheUUID, fmt::format("{} {}", build_key(), name));
   set_uuid(device.properties11.deviceUUID, name);
   set_uuid(device.properties11.driverUUID, build_key());
}

} // namespace tepui::gallium
