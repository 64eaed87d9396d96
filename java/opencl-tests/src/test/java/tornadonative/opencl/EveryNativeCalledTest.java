package tornadonative.opencl;

import tornadonative.testkit.EveryNativeCalledCheck;

class EveryNativeCalledTest extends EveryNativeCalledCheck {
    EveryNativeCalledTest() {
        super("tornado-opencl");
    }
}
