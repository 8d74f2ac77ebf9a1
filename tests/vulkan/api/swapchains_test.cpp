// Surfaces and swapchains. The tests of X windows need a $DISPLAY.

#include "vulkan/harness.h"

#include <X11/Xlib-xcb.h>
#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>

namespace tepui::test {

namespace {

constexpr VkFormat surface_format = VK_FORMAT_B8G8R8A8_UNORM;
/// Rows are not a round number of bytes.
constexpr VkExtent2D window_size{301, 250};

#define INSTANCE_FUNCTION(name)                                                                    \
   reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr(host.instance, #name))

class swapchains : public vulkan_test {
protected:
   template <typename Info>
   VkSurfaceKHR new_surface(VkResult (*make)(VkInstance, const Info *,
                                             const VkAllocationCallbacks *, VkSurfaceKHR *),
                            Info info)
   {
      VkSurfaceKHR surface;
      check(make(host.instance, &info, nullptr, &surface));
      at_exit([=, this] { vkDestroySurfaceKHR(host.instance, surface, nullptr); });
      VkBool32 is_supported = false;
      check(vkGetPhysicalDeviceSurfaceSupportKHR(host.physical_device, 0, surface, &is_supported));
      EXPECT_TRUE(is_supported);
      return surface;
   }

   VkSwapchainKHR new_swapchain(VkSurfaceKHR surface, VkSwapchainCreateInfoKHR info = {})
   {
      const auto asked = typed<VkPhysicalDeviceSurfaceInfo2KHR>({.surface = surface});
      auto capabilities = typed<VkSurfaceCapabilities2KHR>();
      check(
         vkGetPhysicalDeviceSurfaceCapabilities2KHR(host.physical_device, &asked, &capabilities));
      const auto formats = enumerate<VkSurfaceFormat2KHR>(vkGetPhysicalDeviceSurfaceFormats2KHR,
                                                          host.physical_device, &asked);
      EXPECT_EQ(formats.at(1).surfaceFormat.format, surface_format);
      current_extent = capabilities.surfaceCapabilities.currentExtent;

      info.surface = surface;
      info.minImageCount = capabilities.surfaceCapabilities.minImageCount + 1;
      info.imageFormat = surface_format;
      info.imageExtent = current_extent.width == UINT32_MAX ? window_size : current_extent;
      info.imageArrayLayers = 1;
      info.imageUsage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
      info.preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR;
      info.compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR;
      info.presentMode = VK_PRESENT_MODE_FIFO_KHR;
      return create(vkCreateSwapchainKHR, vkDestroySwapchainKHR, info);
   }

   void change_layout(const image &shown, VkImageLayout from, VkImageLayout to)
   {
      const auto change = typed<VkImageMemoryBarrier>({{},
                                                       nullptr,
                                                       VK_ACCESS_MEMORY_WRITE_BIT,
                                                       VK_ACCESS_MEMORY_WRITE_BIT,
                                                       from,
                                                       to,
                                                       0,
                                                       0,
                                                       shown.handle,
                                                       shown.range()});
      vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                           &change);
   }

   /// Returns what presenting does.
   VkResult show_frame(VkSwapchainKHR swapchain, const std::function<void(image &)> &paint)
   {
      const VkSemaphore acquired = create(vkCreateSemaphore, vkDestroySemaphore, {});
      const VkFence fence = create(vkCreateFence, vkDestroyFence, {});
      const auto images = enumerate<VkImage>(vkGetSwapchainImagesKHR, device, swapchain);
      uint32_t index = 0;
      check(vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, acquired, fence, &index));
      check(vkWaitForFences(device, 1, &fence, true, UINT64_MAX));
      image shown{{surface_format, {window_size.width, window_size.height, 1}},
                  images.at(index),
                  nullptr,
                  VK_IMAGE_ASPECT_COLOR_BIT};
      change_layout(shown, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
      paint(shown);
      change_layout(shown, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
      submit();
      const auto info = typed<VkPresentInfoKHR>({{}, nullptr, 1, &acquired, 1, &swapchain, &index});
      return vkQueuePresentKHR(host.queue, &info);
   }

   VkExtent2D current_extent{};
};

TEST_F(swapchains, headless_images_come_round_and_take_another_format)
{
   NEEDS("VK_KHR_surface", "VK_EXT_headless_surface", "VK_KHR_get_surface_capabilities2",
         "VK_KHR_swapchain", "VK_KHR_swapchain_mutable_format");
   const VkFormat formats[] = {surface_format, VK_FORMAT_B8G8R8A8_SRGB};
   const auto list = typed<VkImageFormatListCreateInfo>({{}, nullptr, 2, formats});
   const VkSwapchainKHR swapchain =
      new_swapchain(new_surface(INSTANCE_FUNCTION(vkCreateHeadlessSurfaceEXT),
                                typed<VkHeadlessSurfaceCreateInfoEXT>()),
                    {.pNext = &list, .flags = VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR});
   std::set<VkImage> seen;
   for (int frame = 0; frame < 5; frame++) {
      const VkResult result = show_frame(swapchain, [&](image &shown) {
         seen.insert(shown.handle);
         shown.view = make_view(shown, {.viewType = VK_IMAGE_VIEW_TYPE_2D, .format = formats[1]});
         begin_rendering({.colors = {&shown}, .clear_color = {.float32 = {0.5, 0, 0, 1}}});
         end_rendering();
         EXPECT_EQ(read(shown).back(), 0xffbc0000);
      });
      EXPECT_EQ(result, VK_SUCCESS);
   }
   EXPECT_EQ(seen.size(), 3U);
}

class x11_swapchains : public swapchains {
protected:
   void SetUp() override
   {
      if (!display)
         GTEST_SKIP() << "there is no X server";
      window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, window_size.width,
                                   window_size.height, 0, 0, 0);
      XMapWindow(display, window);
      XSync(display, false);
   }

   VkSurfaceKHR xcb_surface()
   {
      return new_surface(vkCreateXcbSurfaceKHR,
                         {VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR, nullptr, 0,
                          XGetXCBConnection(display), xcb_window_t(window)});
   }

   void expect_picture_in_window(VkSurfaceKHR surface)
   {
      const VkSwapchainKHR swapchain = new_swapchain(surface);
      EXPECT_EQ(current_extent.width, window_size.width);
      std::vector<uint32_t> pixels(window_size.width * window_size.height);
      for (size_t i = 0; i < pixels.size(); i++)
         pixels[i] = i * 211 & 0xffffff;
      EXPECT_EQ(show_frame(swapchain, [&](image &shown) { write(shown, pixels); }), VK_SUCCESS);

      XImage *taken =
         XGetImage(display, window, 0, 0, window_size.width, window_size.height, 0xffffff, ZPixmap);
      EXPECT_EQ(std::memcmp(taken->data, pixels.data(), pixels.size() * 4), 0);
      taken->f.destroy_image(taken);
   }

   VisualID visual() const
   {
      return XVisualIDFromVisual(DefaultVisual(display, DefaultScreen(display)));
   }

   /// It stays open, since a server starts afresh when its last client goes.
   Display *const display = [] {
      static Display *const shared = XOpenDisplay(nullptr);
      return shared;
   }();
   Window window = 0;
};

TEST_F(x11_swapchains, xcb_shows_the_picture)
{
   NEEDS("VK_KHR_xcb_surface", "VK_KHR_swapchain");
   EXPECT_TRUE(vkGetPhysicalDeviceXcbPresentationSupportKHR(host.physical_device, 0,
                                                            XGetXCBConnection(display), visual()));
   expect_picture_in_window(xcb_surface());
}

TEST_F(x11_swapchains, xlib_shows_the_picture)
{
   NEEDS("VK_KHR_xlib_surface", "VK_KHR_swapchain");
   EXPECT_TRUE(
      vkGetPhysicalDeviceXlibPresentationSupportKHR(host.physical_device, 0, display, visual()));
   expect_picture_in_window(
      new_surface(vkCreateXlibSurfaceKHR,
                  {VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR, nullptr, 0, display, window}));
}

TEST_F(x11_swapchains, a_window_that_is_resized_or_destroyed_is_reported)
{
   NEEDS("VK_KHR_swapchain");
   if (!host.is_tepui())
      GTEST_SKIP() << "other drivers may notice later";
   const VkSurfaceKHR surface = xcb_surface();
   const VkSwapchainKHR old = new_swapchain(surface);
   XResizeWindow(display, window, 400, 300);
   XSync(display, false);
   EXPECT_EQ(show_frame(old, [](image &) {}), VK_SUBOPTIMAL_KHR);

   const VkSwapchainKHR fitting = new_swapchain(surface, {.oldSwapchain = old});
   EXPECT_EQ(current_extent.width, 400U);
   EXPECT_EQ(show_frame(fitting, [](image &) {}), VK_SUCCESS);

   XDestroyWindow(display, window);
   XSync(display, false);
   EXPECT_EQ(show_frame(fitting, [](image &) {}), VK_ERROR_SURFACE_LOST_KHR);
   // Xlib would end the program here, had an error reached it.
   XSync(display, false);
}

} // namespace

} // namespace tepui::test
