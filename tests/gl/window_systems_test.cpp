// EGL and GLX. The windows need an X server.

#include "harness.h"

#include <GL/glx.h>
#include <X11/Xutil.h>

namespace tepui::test {
namespace {

class x_window {
public:
   x_window() : display(XOpenDisplay(nullptr))
   {
      if (!display)
         throw std::runtime_error("there is no X server");
      window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 8, 8, 0, 0, 0);
      XMapWindow(display, window);
      XSync(display, False);
   }
   ~x_window() { XDestroyWindow(display, window); }

   /// From the top.
   unsigned long color_at(int x, int y) const
   {
      XImage *image = XGetImage(display, window, x, y, 1, 1, AllPlanes, ZPixmap);
      const unsigned long color = XGetPixel(image, 0, 0) & 0xffffff;
      XDestroyImage(image);
      return color;
   }

   Display *display;
   Window window;
};

void draw_red_under_green()
{
   glDisable(GL_SCISSOR_TEST);
   glClearColor(0, 1, 0, 1);
   glClear(GL_COLOR_BUFFER_BIT);
   glEnable(GL_SCISSOR_TEST);
   glScissor(0, 0, 100, 4);
   glClearColor(1, 0, 0, 1);
   glClear(GL_COLOR_BUFFER_BIT);
}

EGLConfig choose_config(EGLDisplay display, EGLint surfaces, EGLint samples)
{
   const EGLint wanted[] = {
      EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_SURFACE_TYPE, surfaces, EGL_RED_SIZE, 1,
      EGL_SAMPLES,         samples,        EGL_NONE};
   EGLConfig config = nullptr;
   EGLint count = 0;
   EXPECT_TRUE(eglChooseConfig(display, wanted, &config, 1, &count) && count == 1);
   return config;
}

TEST(egl, a_multisample_pbuffer_is_resolved_when_it_is_read)
{
   const gl_session session;
   const EGLDisplay display = surfaceless_display();
   const EGLint size[] = {EGL_WIDTH, 8, EGL_HEIGHT, 8, EGL_NONE};
   const EGLSurface surface =
      eglCreatePbufferSurface(display, choose_config(display, EGL_PBUFFER_BIT, 4), size);
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
   EXPECT_EQ(glCheckFramebufferStatus(GL_FRAMEBUFFER), GLenum(GL_FRAMEBUFFER_UNDEFINED));
   eglMakeCurrent(display, surface, surface, session.context);
   eglDestroySurface(display, surface);
   draw_red_under_green();
   EXPECT_EQ(pixel_at(7, 3), red);
   EXPECT_EQ(pixel_at(7, 4), green);
}

TEST(egl, wrong_handles_and_versions_are_errors)
{
   const EGLDisplay display = surfaceless_display();
   int junk = 0;
   EXPECT_FALSE(eglDestroyContext(display, &junk));
   EXPECT_EQ(eglGetError(), EGL_BAD_CONTEXT);
   EXPECT_FALSE(eglCreatePbufferSurface(display, &junk, nullptr));
   EXPECT_EQ(eglGetError(), EGL_BAD_CONFIG);
   eglBindAPI(EGL_OPENGL_API);
   const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 7, EGL_NONE};
   EXPECT_FALSE(eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version));
   EXPECT_EQ(eglGetError(), EGL_BAD_MATCH);
}

TEST(egl, a_device_is_a_display)
{
   EGLDeviceEXT device = nullptr;
   EGLint count = 0;
   ASSERT_TRUE(
      PFNEGLQUERYDEVICESEXTPROC(eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count));
   const EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
   ASSERT_TRUE(eglInitialize(display, nullptr, nullptr));
   EXPECT_STREQ(eglQueryString(display, EGL_VENDOR), "Tepui");
   const auto query = PFNEGLQUERYDEVICESTRINGEXTPROC(eglGetProcAddress("eglQueryDeviceStringEXT"));
   EXPECT_STREQ(query(device, EGL_EXTENSIONS), "");
}

TEST(egl, a_window_shows_its_picture_upright_and_follows_its_size)
{
   const x_window shown;
   const EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_X11_KHR, shown.display, nullptr);
   ASSERT_TRUE(eglInitialize(display, nullptr, nullptr));
   const EGLConfig config = choose_config(display, EGL_WINDOW_BIT, 0);
   const EGLSurface surface = eglCreateWindowSurface(display, config, shown.window, nullptr);
   eglBindAPI(EGL_OPENGL_API);
   eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, nullptr, nullptr));
   XResizeWindow(shown.display, shown.window, 20, 10);
   XSync(shown.display, False);
   glViewport(0, 0, 20, 10);
   draw_red_under_green();
   EXPECT_TRUE(eglSwapBuffers(display, surface));
   EXPECT_EQ(shown.color_at(19, 5), 0x00ff00U);
   EXPECT_EQ(shown.color_at(19, 6), 0xff0000U);
   eglReleaseThread();
   eglTerminate(display);
}

TEST(glx, a_plain_window_is_drawn_to_at_the_back_and_at_the_front)
{
   const x_window shown;
   int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_DEPTH_SIZE, 1, None};
   XVisualInfo *visual = glXChooseVisual(shown.display, DefaultScreen(shown.display), wanted);
   ASSERT_TRUE(visual);
   const GLXContext context = glXCreateContext(shown.display, visual, nullptr, True);
   XFree(visual);
   ASSERT_TRUE(glXMakeCurrent(shown.display, shown.window, context));
   draw_red_under_green();
   glXSwapBuffers(shown.display, shown.window);
   EXPECT_EQ(shown.color_at(0, 7), 0xff0000U);

   glDrawBuffer(GL_FRONT);
   glClearColor(0, 0, 1, 1);
   glClear(GL_COLOR_BUFFER_BIT);
   glFlush();
   EXPECT_EQ(shown.color_at(0, 7), 0x0000ffU);
   EXPECT_EQ(shown.color_at(0, 0), 0x00ff00U);
   glXMakeCurrent(shown.display, None, nullptr);
   glXDestroyContext(shown.display, context);
}

} // namespace
} // namespace tepui::test
