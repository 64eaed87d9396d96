/* A user of the C interface, as a program and as a JNI library. VERSION and COUNTER name the
 * functions of the library under test. */

#include <inttypes.h>
#include <jni.h>
#include <stdio.h>

#include "tornado_native.h"

static const char *describe(void) {
  static char text[200];
  snprintf(text, sizeof text,
           "%s queues %" PRId64 ", launches %" PRId64 ", downloaded %" PRId64 ", unknown %" PRId64,
           VERSION(), COUNTER(TORNADO_COUNTER_QUEUES), COUNTER(TORNADO_COUNTER_LAUNCHES),
           COUNTER(TORNADO_COUNTER_DOWNLOADED_BYTES), COUNTER(UINT32_MAX));
  return text;
}

JNIEXPORT jstring JNICALL
Java_tornadonative_testkit_observing_CountersCheck_00024FromC_describe(JNIEnv *env, jclass type) {
  (void)type;
  return (*env)->NewStringUTF(env, describe());
}

int main(void) { return puts(describe()) < 0; }
