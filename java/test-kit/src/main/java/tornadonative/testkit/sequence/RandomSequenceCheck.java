package tornadonative.testkit.sequence;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import uk.ac.manchester.tornado.runtime.common.TornadoOptions;

/**
 * Random allocations, transfers, tasks, waits, releases and profiler switches on several queues and threads, with every
 * byte that is read compared with a model. {@code -Dtests.seed}, {@code -Dtests.steps} and {@code -Dtests.threads}
 * change the run. With one thread, a seed always gives the same calls.
 */
public abstract class RandomSequenceCheck {
    private static final long SEED = Long.getLong("tests.seed", 1);
    private static final int STEPS = Integer.getInteger("tests.steps", 1500);

    /** Called on the thread that will use the plan. */
    protected abstract Plan<?, ?> open() throws Exception;

    @Test
    void oneThreadReadsWhatTheModelHolds() throws InterruptedException {
        run(this::open, 1);
    }

    @Test
    void severalThreadsReadWhatTheModelHolds() throws InterruptedException {
        run(this::open, Integer.getInteger("tests.threads", 3));
    }

    protected static void run(Callable<Plan<?, ?>> opener, int threads) throws InterruptedException {
        Queue<Sequence.Modelled> exchange = new ConcurrentLinkedQueue<>();
        List<Callable<Long>> sequences = new ArrayList<>();
        for (int thread = 0; thread < threads; thread++) {
            long seed = (SEED * 1000 + threads) * 1000 + thread;
            sequences.add(() -> new Sequence<>(opener.call(), seed, exchange).run(STEPS));
        }
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            long bytes = 0;
            for (Future<Long> sequence : pool.invokeAll(sequences)) {
                bytes += sequence.get();
            }
            assertTrue(bytes > 0, "nothing was compared");
            System.out.printf("sequences: %d x %d steps, %d bytes compared%n", threads, STEPS, bytes);
        } catch (ExecutionException e) {
            throw new AssertionError("with -Dtests.seed=" + SEED + ": " + e.getCause(), e.getCause());
        } finally {
            pool.shutdown();
            TornadoOptions.TORNADO_PROFILER = false;
        }
    }
}
