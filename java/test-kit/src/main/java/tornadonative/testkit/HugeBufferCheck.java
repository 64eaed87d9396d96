package tornadonative.testkit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Sizes and offsets that fit neither a signed nor an unsigned 32-bit number. */
public abstract class HugeBufferCheck {
    protected static final long SIZE = (4L << 30) + (20 << 20);

    /** A buffer of {@link #SIZE} bytes. Its copies block. */
    public interface Buffer {
        void copy(boolean upload, long deviceOffset, long[] host, long hostOffset, long bytes) throws Exception;
    }

    /** Skips the test unless the device is a GPU with room for the buffer. */
    protected abstract Buffer allocate() throws Exception;

    @Test
    void sizesAndOffsetsAboveTwoAndFourGibWork() throws Exception {
        Buffer buffer = allocate();
        assumeTrue(Runtime.getRuntime().maxMemory() > 2 * SIZE, "needs a GPU, and a heap of 9 GiB beside it");
        long[] host = new long[(int) (SIZE / Long.BYTES)];
        Arrays.parallelSetAll(host, index -> index);
        buffer.copy(true, 0, host, 0, SIZE);
        for (long offset : new long[] {(2L << 30) - Long.BYTES, (4L << 30) - Long.BYTES, (4L << 30) + Long.BYTES}) {
            long[] window = new long[2];
            buffer.copy(false, offset, window, 0, 2 * Long.BYTES);
            assertArrayEquals(new long[] {offset / Long.BYTES, offset / Long.BYTES + 1}, window);
        }

        long far = (4L << 30) + (1 << 20);
        Arrays.fill(host, -1);
        buffer.copy(false, 0, host, 0, far);
        buffer.copy(false, far, host, far, SIZE - far);
        assertEquals(0, IntStream.range(0, host.length).parallel().filter(index -> host[index] != index).count());
    }
}
