package tornadonative.ptx;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornadonative.testkit.Messages.assertThrowsMentioning;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuCtxCreate;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuCtxDestroy;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuCtxSetCurrent;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostRegister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXContext.cuMemHostUnregister;
import static uk.ac.manchester.tornado.drivers.ptx.PTXDevice.cuMemGetInfo;
import static uk.ac.manchester.tornado.drivers.ptx.PTXEvent.cuEventQuery;
import static uk.ac.manchester.tornado.drivers.ptx.PTXEvent.cuStreamWaitEvent;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayDtoH;
import static uk.ac.manchester.tornado.drivers.ptx.PTXStream.writeArrayHtoDAsync;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tornadonative.testkit.ChildJvm;

class ThreadTest {
    private static Void runPlans(long context, int seed) {
        for (int plan = 0; plan < 5; plan++) {
            try (Rig rig = new Rig(context)) {
                long data = rig.data(seed);
                for (int execution = 1; execution <= 60; execution++) {
                    for (int task = 0; task < 5; task++) {
                        rig.add(rig.stream, data, seed + task);
                    }
                    rig.assertFilled(seed + execution * (5 * seed + 10), data);
                }
            }
        }
        return null;
    }

    private static void runOnEightThreads(long... contexts) throws Exception {
        List<FutureTask<Void>> threads = IntStream.range(0, 8)
                .mapToObj(seed -> Rig.onAnotherThread(() -> runPlans(contexts[seed % contexts.length], seed))).toList();
        for (FutureTask<Void> thread : threads) {
            thread.get();
        }
    }

    @Test
    void aThreadThatNeverSetAContextCanUseEverything() throws Exception {
        try (Rig rig = new Rig()) {
            long data = rig.data(1);
            Rig.onAnotherThread(() -> {
                rig.add(rig.stream, data, 2);
                rig.assertFilled(3, data);
                rig.assertFilled(3, data, rig.stream());
                return null;
            }).get();
        }
    }

    @Test
    void manyThreadsShareAContext() throws Exception {
        runOnEightThreads(Driver.context());
    }

    /** Closing one plan unregisters an array that another still uses, and the next plan registers it again. */
    @Test
    void anArrayMayBeRegisteredAndUnregisteredWhileOtherThreadsUploadIt() throws Exception {
        try (Rig rig = new Rig()) {
            OffHeap shared = rig.pageable(Rig.BYTES);
            shared.bytes().asIntBuffer().put(Rig.filled(7));
            List<FutureTask<Void>> threads = IntStream.range(0, 2).mapToObj(any -> Rig.<Void>onAnotherThread(() -> {
                try (Rig own = new Rig()) {
                    long data = own.data(0);
                    for (int execution = 0; execution < 3_000; execution++) {
                        Rig.destroy(writeArrayHtoDAsync(data, Rig.BYTES, shared.address(), 0, own.stream));
                        own.add(own.stream, data, 1);
                        own.assertFilled(8, data);
                    }
                }
                return null;
            })).toList();
            while (!threads.stream().allMatch(FutureTask::isDone)) {
                cuMemHostRegister(rig.context(), shared.address(), Rig.BYTES);
                cuMemHostUnregister(rig.context(), shared.address());
            }
            for (FutureTask<Void> thread : threads) {
                thread.get();
            }
        }
    }

    @Test
    void threadsShareAStream() throws Exception {
        try (Rig rig = new Rig()) {
            List<FutureTask<Void>> threads = IntStream.range(0, 4).mapToObj(seed -> Rig.<Void>onAnotherThread(() -> {
                try (Rig own = new Rig()) {
                    long data = own.data(seed);
                    for (int execution = 1; execution <= 300; execution++) {
                        own.add(rig.stream, data, 1);
                        own.assertFilled(seed + execution, data, rig.stream);
                    }
                }
                return null;
            })).toList();
            for (FutureTask<Void> thread : threads) {
                thread.get();
            }
        }
    }

    @Test
    void eachCallRunsOnItsOwnHandlesGpu() throws Throwable {
        Driver.onStandIn(() -> {
            long first = Driver.context();
            long second = cuCtxCreate(Driver.gpus().get(1).id());
            try (Rig a = new Rig(first); Rig b = new Rig(second)) {
                long onA = a.data(1);
                long onB = b.data(2);
                cuStreamWaitEvent(b.stream, a.add(a.stream, onA, 10)[1]);
                b.add(b.stream, onB, 20);
                b.assertFilled(22, onB);
                b.assertFilled(11, onA);
                // Bringing the block up to date is work in the first context, amid a copy in the second.
                a.uploadBlock(a.stream, 12);
                cuStreamWaitEvent(b.stream, a.uploadBlock(a.stream, 13)[1]);
                int[] block = new int[1];
                b.keep(writeArrayDtoH(a.block, Integer.BYTES, block, 0, b.stream));
                assertEquals(13, block[0]);

                b.buffer(1 << 30);
                long freeOnB = cuMemGetInfo();
                cuCtxSetCurrent(first);
                assertTrue(cuMemGetInfo() - freeOnB > 1000 << 20);
                assertThrowsMentioning(IllegalArgumentException.class, () -> a.addBlock(a.stream, onB),
                        "another context");
                assertThrowsMentioning(IllegalArgumentException.class, () -> a.spin(b.stream, 0), "different contexts");
            }
            runOnEightThreads(first, second);
            cuCtxDestroy(second);
        });
    }

    @Test
    void aHeapDownloadBehindALongKernelDoesNotHoldUpTheCollector() throws Exception {
        try (Rig rig = new Rig()) {
            long data = rig.data(1);
            rig.assertFilled(1, data);
            byte[][] spin = rig.spin(rig.stream, 1500);
            FutureTask<Void> download = Rig.onAnotherThread(() -> {
                rig.assertFilled(1, data);
                return null;
            });
            Thread.sleep(100);
            // While an array is pinned, the JVM puts a collection off or waits with it.
            WeakReference<Object> garbage = new WeakReference<>(new Object());
            System.gc();
            assertNull(garbage.get());
            assertEquals(Rig.NOT_READY, cuEventQuery(spin[1]));
            download.get();
        }
    }

    @Test
    void shutdownWhileOtherThreadsWorkIsSilent() {
        new ChildJvm().run(() -> {
            CountDownLatch working = new CountDownLatch(4);
            for (int i = 0; i < 4; i++) {
                Thread worker = new Thread(() -> workForEver(working));
                worker.setDaemon(true);
                worker.start();
            }
            working.await();
            // The driver's shutdown hook destroys the context, as TornadoVM's does. This one keeps the JVM going.
            Runtime.getRuntime().addShutdownHook(new Thread(() -> runPlans(Driver.context(), 1)));
        }).assertSilent();
    }

    private static void workForEver(CountDownLatch working) {
        Rig rig = new Rig();
        long data = rig.data(0);
        for (int sum = 1; true; sum++) {
            cuCtxSetCurrent(rig.context());
            rig.add(rig.stream, data, 1);
            rig.assertFilled(sum, data);
            if (sum == 100) {
                working.countDown();
            }
        }
    }
}
