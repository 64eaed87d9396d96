package tornadonative.opencl;

import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tornadonative.opencl.Rig.NO_WAITS;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.readArrayFromDevice;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.writeArrayToDevice;
import static uk.ac.manchester.tornado.drivers.opencl.OCLEvent.clReleaseEvent;

import org.junit.jupiter.api.AfterEach;
import tornadonative.testkit.HugeBufferCheck;
import uk.ac.manchester.tornado.drivers.opencl.exceptions.OCLException;

class HugeBufferTest extends HugeBufferCheck {
    private final Rig rig = new Rig();

    HugeBufferTest() throws OCLException {
    }

    @Override
    protected Buffer allocate() throws OCLException {
        Device device = rig.session.device();
        assumeTrue(device.isGpu() && device.info(Cl.DEVICE_MAX_MEM_ALLOC_SIZE).getLong() >= SIZE,
                "needs a GPU that allows a buffer above 4 GiB");
        long buffer = rig.session.buffer(SIZE);
        return (upload, at, host, from, bytes) -> clReleaseEvent(upload
                ? writeArrayToDevice(rig.queue, host, from, true, at, bytes, buffer, NO_WAITS)
                : readArrayFromDevice(rig.queue, host, from, true, at, bytes, buffer, NO_WAITS));
    }

    @AfterEach
    void close() throws OCLException {
        rig.close();
    }
}
