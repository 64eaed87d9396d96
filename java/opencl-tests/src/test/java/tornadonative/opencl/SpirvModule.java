package tornadonative.opencl;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** Assembles the SPIR-V of {@code kernel void count_from(global ulong *out, ulong first)}: out[i] = first + i. */
final class SpirvModule {
    static final String KERNEL = "count_from";

    private static final int MAGIC = 0x0723_0203;
    private static final int VERSION_1_0 = 0x0001_0000;

    private enum Op {
        MEMORY_MODEL(14), ENTRY_POINT(15), CAPABILITY(17), TYPE_VOID(19), TYPE_INT(21), TYPE_VECTOR(23),
        TYPE_POINTER(32), TYPE_FUNCTION(33), FUNCTION(54), FUNCTION_PARAMETER(55), FUNCTION_END(56), VARIABLE(59),
        LOAD(61), STORE(62), IN_BOUNDS_PTR_ACCESS_CHAIN(70), DECORATE(71), COMPOSITE_EXTRACT(81), I_ADD(128),
        LABEL(248), RETURN(253);

        private final int code;

        Op(int code) {
            this.code = code;
        }
    }

    private enum Id {
        ULONG, ULONG3, VOID, IDS_POINTER, OUT_POINTER, SIGNATURE, GLOBAL_ID, FUNCTION, OUT, FIRST, ENTRY, IDS, INDEX,
        VALUE, ELEMENT
    }

    private static final int CAPABILITY_ADDRESSES = 4;
    private static final int CAPABILITY_LINKAGE = 5;
    private static final int CAPABILITY_KERNEL = 6;
    private static final int CAPABILITY_INT64 = 11;
    private static final int ADDRESSING_PHYSICAL64 = 2;
    private static final int MEMORY_OPENCL = 2;
    private static final int MODEL_KERNEL = 6;
    private static final int DECORATION_BUILT_IN = 11;
    private static final int DECORATION_CONSTANT = 22;
    private static final int DECORATION_LINKAGE = 41;
    private static final int GLOBAL_INVOCATION_ID = 28;
    private static final int LINKAGE_IMPORT = 1;
    private static final int STORAGE_INPUT = 1;
    private static final int STORAGE_CROSS_WORKGROUP = 5;

    private final ByteBuffer words = Bytes.allocate(1024);

    private SpirvModule() {
    }

    static byte[] assemble() {
        SpirvModule module = new SpirvModule();
        module.words.putInt(MAGIC).putInt(VERSION_1_0).putInt(0).putInt(Id.values().length + 1).putInt(0);
        module.declarations();
        module.body();
        return Arrays.copyOf(module.words.array(), module.words.position());
    }

    private void declarations() {
        for (int capability : List.of(CAPABILITY_ADDRESSES, CAPABILITY_LINKAGE, CAPABILITY_KERNEL, CAPABILITY_INT64)) {
            emit(Op.CAPABILITY, capability);
        }
        emit(Op.MEMORY_MODEL, ADDRESSING_PHYSICAL64, MEMORY_OPENCL);
        emit(Op.ENTRY_POINT, MODEL_KERNEL, Id.FUNCTION, KERNEL, Id.GLOBAL_ID);
        emit(Op.DECORATE, Id.GLOBAL_ID, DECORATION_BUILT_IN, GLOBAL_INVOCATION_ID);
        emit(Op.DECORATE, Id.GLOBAL_ID, DECORATION_CONSTANT);
        emit(Op.DECORATE, Id.GLOBAL_ID, DECORATION_LINKAGE, "__spirv_BuiltInGlobalInvocationId", LINKAGE_IMPORT);
        emit(Op.TYPE_INT, Id.ULONG, 64, 0);
        emit(Op.TYPE_VECTOR, Id.ULONG3, Id.ULONG, 3);
        emit(Op.TYPE_VOID, Id.VOID);
        emit(Op.TYPE_POINTER, Id.IDS_POINTER, STORAGE_INPUT, Id.ULONG3);
        emit(Op.TYPE_POINTER, Id.OUT_POINTER, STORAGE_CROSS_WORKGROUP, Id.ULONG);
        emit(Op.TYPE_FUNCTION, Id.SIGNATURE, Id.VOID, Id.OUT_POINTER, Id.ULONG);
        emit(Op.VARIABLE, Id.IDS_POINTER, Id.GLOBAL_ID, STORAGE_INPUT);
    }

    private void body() {
        emit(Op.FUNCTION, Id.VOID, Id.FUNCTION, 0, Id.SIGNATURE);
        emit(Op.FUNCTION_PARAMETER, Id.OUT_POINTER, Id.OUT);
        emit(Op.FUNCTION_PARAMETER, Id.ULONG, Id.FIRST);
        emit(Op.LABEL, Id.ENTRY);
        emit(Op.LOAD, Id.ULONG3, Id.IDS, Id.GLOBAL_ID);
        emit(Op.COMPOSITE_EXTRACT, Id.ULONG, Id.INDEX, Id.IDS, 0);
        emit(Op.I_ADD, Id.ULONG, Id.VALUE, Id.FIRST, Id.INDEX);
        emit(Op.IN_BOUNDS_PTR_ACCESS_CHAIN, Id.OUT_POINTER, Id.ELEMENT, Id.OUT, Id.INDEX);
        emit(Op.STORE, Id.ELEMENT, Id.VALUE);
        emit(Op.RETURN);
        emit(Op.FUNCTION_END);
    }

    /** An instruction's first word holds its length in words and its code. */
    private void emit(Op op, Object... operands) {
        int start = words.position();
        words.putInt(0);
        for (Object operand : operands) {
            if (operand instanceof String text) {
                int paddedWithNul = (text.length() / Integer.BYTES + 1) * Integer.BYTES;
                words.put(Arrays.copyOf(text.getBytes(StandardCharsets.US_ASCII), paddedWithNul));
            } else {
                words.putInt(operand instanceof Id id ? id.ordinal() + 1 : (Integer) operand);
            }
        }
        words.putInt(start, (words.position() - start) / Integer.BYTES << 16 | op.code);
    }
}
