package tornadonative.opencl;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornadonative.opencl.Rig.NO_WAITS;
import static tornadonative.opencl.Rig.filled;
import static tornadonative.opencl.Rig.launch;
import static tornadonative.opencl.Rig.launchInGroups;
import static tornadonative.opencl.Rig.read;
import static tornadonative.opencl.Rig.status;
import static tornadonative.opencl.Rig.write;
import static tornadonative.testkit.Messages.assertThrowsMentioning;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.clEnqueueNDRangeKernel;
import static uk.ac.manchester.tornado.drivers.opencl.OCLCommandQueue.readArrayFromDevice;
import static uk.ac.manchester.tornado.drivers.opencl.OCLEvent.clWaitForEvents;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import uk.ac.manchester.tornado.drivers.opencl.OCLKernel;
import uk.ac.manchester.tornado.drivers.opencl.exceptions.OCLException;

/** Kernel arguments and work sizes. */
class LaunchTest extends DeviceTest {
    @Test
    void theDriverChoosesTheLocalSizeIfNoneIsGiven() throws OCLException {
        long data = rig.buffer(filled(1000, 1));
        clEnqueueNDRangeKernel(queue, rig.kernel("add", data, 2), 1, null, new long[] {1000}, null, NO_WAITS);
        rig.assertHolds(data, filled(1000, 3));
    }

    @Test
    void offsetsAndSizesApplyInThreeDimensions() throws OCLException {
        int[] expected = new int[8 * 8 * 8];
        long cells = rig.buffer(expected);
        clEnqueueNDRangeKernel(queue, rig.kernel("coordinates", cells), 3,
                new long[] {1, 2, 3}, new long[] {4, 6, 2}, new long[] {2, 3, 1}, NO_WAITS);
        for (int z = 3; z < 5; z++) {
            for (int y = 2; y < 8; y++) {
                int row = (z * 8 + y) * 8;
                Arrays.fill(expected, row + 1, row + 5, 231);
            }
        }
        rig.assertHolds(cells, expected);
    }

    @Test
    void sizesBeyondTheDimensionCountAreIgnored() throws OCLException {
        long data = rig.buffer(0, 0, 0, 0);
        clEnqueueNDRangeKernel(queue, rig.kernel("add", data, 1), 1,
                new long[] {1, -9, 9}, new long[] {2, 0, -1}, new long[] {1, 7, 0}, NO_WAITS);
        rig.assertHolds(data, 0, 1, 1, 0);
    }

    @Test
    void aSequentialTaskThatTornadoVmLaunchesWithoutSizesRunsOnce() throws OCLException {
        long data = rig.buffer(5, 5);
        clEnqueueNDRangeKernel(queue, rig.kernel("add", data, 1), 1, null, new long[0], new long[0], NO_WAITS);
        rig.assertHolds(data, 6, 5);
    }

    @Test
    void anEmptyLaunchSucceedsAndDoesNothing() throws OCLException {
        long data = rig.buffer(5);
        long event = launchInGroups(queue, rig.kernel("add", data, 1), 0, 0);
        clWaitForEvents(new long[] {event});
        assertEquals(Cl.COMPLETE, status(event));
        rig.assertHolds(data, 5);
    }

    /** TornadoVM passes on a loop's bound, even a negative one, and derives the local size from it. */
    @Test
    void aLoopWithANegativeBoundRunsNoRound() throws OCLException {
        long data = rig.buffer(5);
        long kernel = session.kernel(session.program("""
                kernel void loop(global int *data) {
                    for (int i = get_global_id(0); i < 1; i += get_global_size(0)) data[i]++;
                }
                """), "loop");
        Session.setArguments(kernel, data);
        launchInGroups(queue, kernel, -4, -4);
        rig.assertHolds(data, 5);
        assertThrowsMentioning(IndexOutOfBoundsException.class, () -> launchInGroups(queue, kernel, 8, -4), "local");
    }

    @Test
    void anArgumentIsTheFirstBytesOfItsArray() throws OCLException {
        long out = session.buffer(40);
        long kernel = rig.kernel("scalars", out);
        byte[] value = Bytes.ofLongs(0x0807_0605_0403_0201L, -1);
        int[] sizes = {Byte.BYTES, Short.BYTES, Integer.BYTES, Long.BYTES, Float.BYTES};
        for (int i = 0; i < sizes.length; i++) {
            OCLKernel.clSetKernelArg(kernel, i + 1, sizes[i], value);
        }
        launch(queue, kernel, 1);

        long[] seen = new long[5];
        readArrayFromDevice(queue, seen, 0, true, 0, 40, out, NO_WAITS);
        assertArrayEquals(new long[] {0x01, 0x0201, 0x0403_0201, 0x0807_0605_0403_0201L, 0x0403_0201}, seen);
    }

    @Test
    void aNullArgumentIsLocalMemory() throws OCLException {
        long sums = rig.buffer(0, 0);
        long kernel = rig.kernel("group_sums", rig.buffer(1, 2, 3, 4, 10, 20, 30, 40), sums);
        OCLKernel.clSetKernelArg(kernel, 2, 4 * Integer.BYTES, null);
        launchInGroups(queue, kernel, 8, 4);
        rig.assertHolds(sums, 10, 100);
    }

    @Test
    void aBufferCanBeSetByReference() throws OCLException {
        long to = rig.buffer(0, 0);
        long kernel = rig.kernel("copy", rig.buffer(3, 4));
        OCLKernel.clSetKernelArgRef(kernel, 1, to);
        launch(queue, kernel, 2);
        rig.assertHolds(to, 3, 4);
    }

    @Test
    void eachLaunchKeepsTheArgumentsItWasGiven() throws OCLException {
        long first = rig.buffer(0);
        long second = rig.buffer(0);
        long kernel = rig.kernel("add");
        rig.slowFill(queue, first, 1, 1000);
        for (int amount : new int[] {1, 1, 20, 1, 300}) {
            Session.setArguments(kernel, amount == 20 ? second : first, amount);
            launch(queue, kernel, 1);
        }
        rig.assertHolds(first, 1303);
        rig.assertHolds(second, 20);
    }

    @Test
    void aNewBufferAtAReleasedOnesAddressIsSetAfresh() throws OCLException {
        long kernel = rig.kernel("add");
        for (int round = 0; round < 50; round++) {
            try (Session plan = session.nested()) {
                long data = plan.buffer(4);
                write(queue, data, round);
                Session.setArguments(kernel, data, 1);
                launch(queue, kernel, 1);
                rig.assertHolds(data, round + 1);
            }
        }
    }

    @Test
    void aLocalSizeThatDoesNotDivideIsRefusedWithOneThatWould() throws OCLException {
        long kernel = rig.kernel("add", rig.buffer(new int[1000]), 1);
        assertThrowsMentioning(OCLException.class, () -> launchInGroups(queue, kernel, 1000, 30),
                "clEnqueueNDRangeKernel", "add", "CL_INVALID_WORK_GROUP_SIZE", "-54", 1000, 30, "25 would fit");
    }

    /** Mesa's rusticl takes a 0 as leave to choose, and what runs right must not be refused. */
    @Test
    void aLocalSizeOfZeroPastTheFirstDimensionIsRefusedUnlessTheDriverChooses() throws OCLException {
        long[] global = {4, 4, 4};
        for (long[] local : new long[][] {{0, 0}, {2, 0}, {2, 2, 0}}) {
            long data = rig.buffer(new int[4]);
            long kernel = rig.kernel("copy", rig.buffer(1, 2, 3, 4), data);
            long fresh = session.queue();
            Executable launch = () -> clEnqueueNDRangeKernel(fresh, kernel, local.length, null, global, local, null);
            if (session.device().toString().contains("rusticl")) {
                assertDoesNotThrow(launch);
                assertArrayEquals(new int[] {1, 2, 3, 4}, Rig.read(fresh, data, 4));
            } else {
                assertThrowsMentioning(OCLException.class, launch, "copy", "CL_INVALID_WORK_GROUP_SIZE", "would fit");
            }
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "under Wine, PoCL lacks the SIGFPE handler that this needs")
    void aLocalSizeOfZeroInOneDimensionRunsOnlyWhereTheDriverAllowsIt() throws OCLException {
        long data = rig.buffer(0, 0, 0, 0);
        long kernel = rig.kernel("add", data, 1);
        try {
            launchInGroups(queue, kernel, 4, 0);
            rig.assertHolds(data, 1, 1, 1, 1);
        } catch (OCLException refusal) {
            assertFalse(session.device().text(Cl.DRIVER_VERSION).startsWith("3.1+"), "PoCL 3.1 allows it");
            assertTrue(refusal.getMessage().contains("1 would fit"), refusal::getMessage);
        }
    }

    @Test
    void aKernelThatRequiresItsGroupSizeSaysSo() throws OCLException {
        long kernel = rig.kernel("groups_of_eight", rig.buffer(new int[1024]));
        OCLException refusal = assertThrowsMentioning(OCLException.class, () -> launchInGroups(queue, kernel, 1024, 64),
                "groups_of_eight", 64);
        assertTrue(refusal.getMessage().matches("(?s).*\\b8\\b.*"), refusal::getMessage);

        long data = session.buffer(64);
        long fresh = session.queue();
        launchInGroups(fresh, rig.kernel("groups_of_eight", data), 16, 8);
        assertArrayEquals(filled(16, 8), read(fresh, data, 16));
    }

    @Test
    void aGroupAboveTheDevicesLimitIsRefused() throws OCLException {
        long tooLarge = 2 * session.device().info(Cl.DEVICE_MAX_WORK_GROUP_SIZE).getLong();
        long kernel = rig.kernel("add", session.buffer(4 * tooLarge), 1);
        assertThrowsMentioning(OCLException.class, () -> launchInGroups(queue, kernel, tooLarge, tooLarge),
                "add", tooLarge);
    }

    @Test
    void malformedWorkSizesAreRefused() {
        long[] one = {1};
        long[] four = {1, 1, 1, 1};
        assertRefused(IllegalArgumentException.class, 4, null, four, null);
        assertRefused(IllegalArgumentException.class, -1, null, one, null);
        assertRefused(IndexOutOfBoundsException.class, 1, null, new long[] {-1}, null);
        assertRefused(IndexOutOfBoundsException.class, 2, null, one, null);
        assertRefused(IndexOutOfBoundsException.class, 2, one, four, null);
        assertRefused(IndexOutOfBoundsException.class, 2, null, four, one);
    }

    /** Under TornadoVM a bad argument is thrown by the launch, which alone knows the queue to fail. */
    @Test
    void malformedArgumentsFailTheLaunch() throws OCLException {
        long tooShort = rig.kernel("add", rig.buffer(0));
        OCLKernel.clSetKernelArg(tooShort, 1, 4, new byte[2]);
        assertThrows(IndexOutOfBoundsException.class, () -> launch(session.queue(), tooShort, 1));

        long wrongSize = rig.kernel("add", rig.buffer(0), 1);
        OCLKernel.clSetKernelArg(wrongSize, 0, 2, new byte[2]);
        assertThrowsMentioning(OCLException.class, () -> launch(session.queue(), wrongSize, 1),
                "clSetKernelArg", "add", "CL_INVALID_ARG_SIZE", "-51");

        long unset = rig.kernel("add", rig.buffer(0));
        assertThrowsMentioning(OCLException.class, () -> launch(session.queue(), unset, 1), "add", "argument 1");
    }

    @Test
    void aReleasedOrMadeUpBufferNeverReachesAKernel() throws OCLException {
        long released = CONTEXT.createBuffer(session.context(), Cl.MEM_READ_WRITE, 4, 0).buffer();
        long setBeforeRelease = rig.kernel("add", released, 1);
        CONTEXT.clReleaseMemObject(released);

        assertThrows(IllegalArgumentException.class, () -> launch(session.queue(), setBeforeRelease, 1));
        for (long bad : new long[] {released, -1, 0x1234_5678}) {
            assertThrows(IllegalArgumentException.class, () -> launch(session.queue(), rig.kernel("add", bad, 1), 1));
        }
    }

    private void assertRefused(Class<? extends Throwable> type, int dims, long[] offset, long[] global, long[] local) {
        assertThrows(type, () -> {
            long kernel = rig.kernel("add", rig.buffer(0, 0), 1);
            clEnqueueNDRangeKernel(session.queue(), kernel, dims, offset, global, local, NO_WAITS);
        });
    }
}
