package tornadonative.ptx;

import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static uk.ac.manchester.tornado.drivers.ptx.PTXDevice.cuMemGetInfo;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoH;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoD;

import org.junit.jupiter.api.AfterEach;
import tornadonative.testkit.HugeBufferCheck;

class HugeBufferTest extends HugeBufferCheck {
    private final Rig rig = new Rig();

    @Override
    protected Buffer allocate() {
        assumeTrue(!Driver.IS_STAND_IN && cuMemGetInfo() > 2 * SIZE, "needs a GPU with 9 GiB free");
        long buffer = rig.buffer(SIZE);
        return (upload, at, host, from, bytes) -> rig.keep(upload
                ? writeArrayHtoD(buffer + at, bytes, host, from, rig.stream)
                : writeArrayDtoH(buffer + at, bytes, host, from, rig.stream));
    }

    @AfterEach
    void close() {
        rig.close();
    }
}
