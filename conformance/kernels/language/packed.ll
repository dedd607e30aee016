; llvm-spirv: --spirv-ext=+SPV_INTEL_arbitrary_precision_integers
; Odd widths in memory and in vectors, which only LLVM's optimiser makes. No C spells them.
target triple = "spir64"

@table = internal addrspace(2) constant { i24, <2 x i12>, [2 x i40] }
  { i24 -2, <2 x i12> <i12 291, i12 1110>, [2 x i40] [i40 1, i40 -4294967296] }

; Each part works on 16 bytes of its own.
define spir_kernel void @packed(i8 addrspace(1)* %bytes) {
  ; Adds one to the three bytes after the first.
  %a0 = getelementptr i8, i8 addrspace(1)* %bytes, i64 1
  %a1 = bitcast i8 addrspace(1)* %a0 to i24 addrspace(1)*
  %a2 = load i24, i24 addrspace(1)* %a1, align 1
  %a3 = add i24 %a2, 1
  store i24 %a3, i24 addrspace(1)* %a1, align 1

  ; Shifts four numbers of ten bits right, with their signs.
  %b0 = getelementptr i8, i8 addrspace(1)* %bytes, i64 16
  %b1 = bitcast i8 addrspace(1)* %b0 to <4 x i10> addrspace(1)*
  %b2 = load <4 x i10>, <4 x i10> addrspace(1)* %b1, align 8
  %b3 = ashr <4 x i10> %b2, <i10 0, i10 1, i10 2, i10 3>
  store <4 x i10> %b3, <4 x i10> addrspace(1)* %b1, align 8

  ; Replaces the first of eight bytes with a mask of those that are negative.
  %c0 = getelementptr i8, i8 addrspace(1)* %bytes, i64 32
  %c1 = bitcast i8 addrspace(1)* %c0 to <8 x i8> addrspace(1)*
  %c2 = load <8 x i8>, <8 x i8> addrspace(1)* %c1, align 8
  %c3 = icmp slt <8 x i8> %c2, zeroinitializer
  %c4 = bitcast <8 x i1> %c3 to i8
  store i8 %c4, i8 addrspace(1)* %c0

  ; Swaps the halves of six bytes.
  %d0 = getelementptr i8, i8 addrspace(1)* %bytes, i64 48
  %d1 = bitcast i8 addrspace(1)* %d0 to i48 addrspace(1)*
  %d2 = load i48, i48 addrspace(1)* %d1, align 8
  %d3 = bitcast i48 %d2 to <2 x i24>
  %d4 = shufflevector <2 x i24> %d3, <2 x i24> undef, <2 x i32> <i32 1, i32 0>
  %d5 = bitcast <2 x i24> %d4 to i48
  store i48 %d5, i48 addrspace(1)* %d1, align 8

  ; Copies the table, in 24 bytes.
  %e0 = getelementptr i8, i8 addrspace(1)* %bytes, i64 64
  %e1 = bitcast i8 addrspace(1)* %e0 to { i24, <2 x i12>, [2 x i40] } addrspace(1)*
  %e2 = load { i24, <2 x i12>, [2 x i40] }, { i24, <2 x i12>, [2 x i40] } addrspace(2)* @table
  store { i24, <2 x i12>, [2 x i40] } %e2, { i24, <2 x i12>, [2 x i40] } addrspace(1)* %e1
  ret void
}
