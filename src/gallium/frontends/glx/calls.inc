// GLX_CALL(name, the request that its errors name) for GLX 1.4, and GLX_EXTENSION_CALL with the
// type of a pointer to it too.

GLX_CALL(ChooseFBConfig, X_GLXGetFBConfigs)
GLX_CALL(ChooseVisual, X_GLXGetVisualConfigs)
GLX_CALL(CopyContext, X_GLXCopyContext)
GLX_CALL(CreateContext, X_GLXCreateContext)
GLX_CALL(CreateGLXPixmap, X_GLXCreateGLXPixmap)
GLX_CALL(CreateNewContext, X_GLXCreateNewContext)
GLX_CALL(CreatePbuffer, X_GLXCreatePbuffer)
GLX_CALL(CreatePixmap, X_GLXCreatePixmap)
GLX_CALL(CreateWindow, X_GLXCreateWindow)
GLX_CALL(DestroyContext, X_GLXDestroyContext)
GLX_CALL(DestroyGLXPixmap, X_GLXDestroyGLXPixmap)
GLX_CALL(DestroyPbuffer, X_GLXDestroyPbuffer)
GLX_CALL(DestroyPixmap, X_GLXDestroyPixmap)
GLX_CALL(DestroyWindow, X_GLXDestroyWindow)
GLX_CALL(GetClientString, X_GLXQueryServerString)
GLX_CALL(GetConfig, X_GLXGetVisualConfigs)
GLX_CALL(GetFBConfigAttrib, X_GLXGetFBConfigs)
GLX_CALL(GetFBConfigs, X_GLXGetFBConfigs)
GLX_CALL(GetSelectedEvent, X_GLXGetDrawableAttributes)
GLX_CALL(GetVisualFromFBConfig, X_GLXGetFBConfigs)
GLX_CALL(IsDirect, X_GLXIsDirect)
GLX_CALL(MakeContextCurrent, X_GLXMakeContextCurrent)
GLX_CALL(MakeCurrent, X_GLXMakeCurrent)
GLX_CALL(QueryContext, X_GLXQueryContext)
GLX_CALL(QueryDrawable, X_GLXGetDrawableAttributes)
GLX_CALL(QueryExtensionsString, X_GLXQueryExtensionsString)
GLX_CALL(QueryServerString, X_GLXQueryServerString)
GLX_CALL(SelectEvent, X_GLXChangeDrawableAttributes)
GLX_CALL(SwapBuffers, X_GLXSwapBuffers)
GLX_CALL(UseXFont, X_GLXUseXFont)
GLX_CALL(WaitGL, X_GLXWaitGL)
GLX_CALL(WaitX, X_GLXWaitX)

GLX_EXTENSION_CALL(CreateContextAttribsARB, X_GLXCreateContextAttribsARB,
                   PFNGLXCREATECONTEXTATTRIBSARBPROC)

#undef GLX_CALL
#undef GLX_EXTENSION_CALL
