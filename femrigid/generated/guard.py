# Generated from components.sheaves.laws.guard. Change that and run `make generate`.
import math
from typing import Any

from femrigid._numba import elementary
from femrigid._numba.gather import four_from, scatter, scatter_add
from femrigid._numba.jit import select
from femrigid._numba.lanes import lane_sum
from femrigid._numba.simd import splat

NAME = "guard"
OUTPUTS = 1


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1, n2, n3, n4 = nodes[0], nodes[1], nodes[2], nodes[3], nodes[4]
        curvature_a = parameters[1]
        q2y = q[n2][1]
        s119 = 0.01 + (curvature_a * q2y)
        s120 = select(-s119, s119, 0.0)
        after = parameters[9]
        q0x = q[n0][0]
        q4x = q[n4][0]
        s0 = q0x - q4x
        axis0_a_x = parameters[2]
        r1xx = system.rotation[n1][0][0]
        axis0_a_y = parameters[3]
        r1yx = system.rotation[n1][1][0]
        axis0_a_z = parameters[4]
        r1zx = system.rotation[n1][2][0]
        s13 = (axis0_a_x * r1xx) + (axis0_a_y * r1yx) + (axis0_a_z * r1zx)
        q2z = q[n2][2]
        radius_a = parameters[0]
        s14 = q2y + q2z + 3.839724354387525 * radius_a
        s15 = s14 * curvature_a
        s16 = elementary.cos(s15)
        s17 = s13 * s16
        axis1_a_x = parameters[5]
        axis1_a_y = parameters[6]
        axis1_a_z = parameters[7]
        s21 = (axis1_a_x * r1xx) + (axis1_a_y * r1yx) + (axis1_a_z * r1zx)
        s22 = elementary.sin(s15)
        s23 = s21 * s22
        s24 = s17 + s23
        q0y = q[n0][1]
        q4y = q[n4][1]
        s2 = q0y - q4y
        q0z = q[n0][2]
        q4z = q[n4][2]
        s4 = q0z - q4z
        s6 = radius_a * radius_a
        s7 = (s0 * s0) + (s2 * s2) + (s4 * s4) + 0.01 * s6
        s9 = 1.0 / (math.sqrt(s7 + 1e-60))
        s25 = s0 * s24 * s9
        r1xy = system.rotation[n1][0][1]
        r1yy = system.rotation[n1][1][1]
        r1zy = system.rotation[n1][2][1]
        s29 = (axis0_a_x * r1xy) + (axis0_a_y * r1yy) + (axis0_a_z * r1zy)
        s30 = s16 * s29
        s34 = (axis1_a_x * r1xy) + (axis1_a_y * r1yy) + (axis1_a_z * r1zy)
        s35 = s22 * s34
        s36 = s30 + s35
        s37 = s2 * s36 * s9
        r1xz = system.rotation[n1][0][2]
        r1yz = system.rotation[n1][1][2]
        r1zz = system.rotation[n1][2][2]
        s41 = (axis0_a_x * r1xz) + (axis0_a_y * r1yz) + (axis0_a_z * r1zz)
        s42 = s16 * s41
        s46 = (axis1_a_x * r1xz) + (axis1_a_y * r1yz) + (axis1_a_z * r1zz)
        s47 = s22 * s46
        s48 = s42 + s47
        s49 = s4 * s48 * s9
        s53 = 0.5735764363510462 + s25 + s37 + s49
        s54 = select(-s53, s53, 0.0)
        before = parameters[8]
        q3x = q[n3][0]
        s56 = q0x - q3x
        q3y = q[n3][1]
        s58 = q0y - q3y
        q3z = q[n3][2]
        s60 = q0z - q3z
        s62 = (s56 * s56) + (s58 * s58) + (s60 * s60) + 0.01 * s6
        s64 = 1.0 / (math.sqrt(s62 + 1e-60))
        s65 = q2y + 3.839724354387525 * radius_a - q2z
        s67 = -(s65 * curvature_a)
        s68 = elementary.cos(s67)
        s69 = s13 * s68
        s70 = elementary.sin(s67)
        s71 = s21 * s70
        s72 = s69 + s71
        s73 = s56 * s64 * s72
        s74 = s29 * s68
        s75 = s34 * s70
        s76 = s74 + s75
        s77 = s58 * s64 * s76
        s78 = s41 * s68
        s79 = s46 * s70
        s80 = s78 + s79
        s81 = s60 * s64 * s80
        s85 = 0.5735764363510462 + s73 + s77 + s81
        s86 = select(-s85, s85, 0.0)
        s160 = (s120 * s120) + ((after * after) * (s54 * s54)) + ((before * before) * (s86 * s86))
        scatter(batch.outputs[i], 0, s160)
        if lane_sum(abs(s160)) == 0.0:
            continue
        groove_ea = batch.rope.groove_ea
        s50 = s25 + s37 + s49
        s52 = s17 + s23 - (s0 * s50 * s9)
        s55 = s52 * s54 * s9 * after * groove_ea * radius_a
        s82 = s73 + s77 + s81
        s84 = s69 + s71 - (s56 * s64 * s82)
        s87 = s64 * s84 * s86 * before * groove_ea * radius_a
        s90 = s30 + s35 - (s2 * s50 * s9)
        s91 = s54 * s9 * s90 * after * groove_ea * radius_a
        s93 = s74 + s75 - (s58 * s64 * s82)
        s94 = s64 * s86 * s93 * before * groove_ea * radius_a
        s100 = s78 + s79 - (s60 * s64 * s82)
        s101 = s100 * s64 * s86 * before * groove_ea * radius_a
        s97 = s42 + s47 - (s4 * s50 * s9)
        s98 = s54 * s9 * s97 * after * groove_ea * radius_a
        scatter_add(force[n0], live * -(s55 + s87), live * -(s91 + s94), live * -(s101 + s98))
        s103 = s4 * s54 * s9 * s90 * after * groove_ea * radius_a
        s104 = s60 * s64 * s86 * s93 * before * groove_ea * radius_a
        s105 = s2 * s54 * s9 * s97 * after * groove_ea * radius_a
        s106 = s100 * s58 * s64 * s86 * before * groove_ea * radius_a
        s108 = s0 * s54 * s9 * s97 * after * groove_ea * radius_a
        s109 = s100 * s56 * s64 * s86 * before * groove_ea * radius_a
        s110 = s4 * s52 * s54 * s9 * after * groove_ea * radius_a
        s111 = s60 * s64 * s84 * s86 * before * groove_ea * radius_a
        s113 = s2 * s52 * s54 * s9 * after * groove_ea * radius_a
        s114 = s58 * s64 * s84 * s86 * before * groove_ea * radius_a
        s115 = s0 * s54 * s9 * s90 * after * groove_ea * radius_a
        s116 = s56 * s64 * s86 * s93 * before * groove_ea * radius_a
        scatter_add(force[n1], live * -(s103 + s104 - s105 - s106), live * -(s108 + s109 - s110 - s111), live * -(s113 + s114 - s115 - s116))
        s123 = (s21 * s68) - (s13 * s70)
        s127 = (s34 * s68) - (s29 * s70)
        s131 = (s46 * s68) - (s41 * s70)
        s133 = (s123 * s56 * s64) + (s127 * s58 * s64) + (s131 * s60 * s64)
        s134 = s133 * s86 * before
        s137 = (s16 * s21) - (s13 * s22)
        s141 = (s16 * s34) - (s22 * s29)
        s145 = (s16 * s46) - (s22 * s41)
        s147 = (s0 * s137 * s9) + (s141 * s2 * s9) + (s145 * s4 * s9)
        s148 = s147 * s54 * after
        s150 = (s120 + s148 - s134) * curvature_a * groove_ea * radius_a
        s152 = (s134 + s148) * curvature_a * groove_ea * radius_a
        scatter_add(force[n2], splat(0.0), live * -s150, live * -s152)
        scatter_add(force[n3], live * s87, live * s94, live * s101)
        scatter_add(force[n4], live * s55, live * s91, live * s98)
        if system.linearize:
            for column in range(0, 15):
                j, axis = divmod(column, 3)
                if slots[6 * j] == (0, 0, 0, 0):
                    continue
                along4 = -1.0 * (column == 4)
                stiffness_weight = system.stiffness_weight
                s161 = along4 * r1xz * stiffness_weight
                along5 = -1.0 * (column == 5)
                s162 = along5 * r1xy * stiffness_weight
                s163 = s161 - s162
                s165 = along4 * r1yz * stiffness_weight
                s166 = along5 * r1yy * stiffness_weight
                s167 = s165 - s166
                s169 = along4 * r1zz * stiffness_weight
                s170 = along5 * r1zy * stiffness_weight
                s171 = s169 - s170
                s173 = (s163 * axis0_a_x) + (s167 * axis0_a_y) + (s171 * axis0_a_z)
                along7 = -1.0 * (column == 7)
                s174 = along7 * stiffness_weight
                along8 = -1.0 * (column == 8)
                s175 = along8 * stiffness_weight
                s177 = (s174 + s175) * curvature_a
                s178 = s177 * s22
                s181 = (s16 * s173) - (s13 * s178)
                s185 = (s163 * axis1_a_x) + (s167 * axis1_a_y) + (s171 * axis1_a_z)
                s186 = s16 * s177
                s189 = (s185 * s22) + (s186 * s21)
                along0 = -1.0 * (column == 0)
                s190 = along0 * stiffness_weight
                along12 = -1.0 * (column == 12)
                s192 = s190 - (along12 * stiffness_weight)
                s193 = s50 * s9
                s194 = s0 * s9
                along1 = -1.0 * (column == 1)
                s200 = along1 * stiffness_weight
                along13 = -1.0 * (column == 13)
                s202 = s200 - (along13 * stiffness_weight)
                along2 = -1.0 * (column == 2)
                s204 = along2 * stiffness_weight
                along14 = -1.0 * (column == 14)
                s206 = s204 - (along14 * stiffness_weight)
                s208 = 2.0 * (s0 * s192) + 2.0 * (s2 * s202) + 2.0 * (s206 * s4)
                s211 = (s208 * s9) * (s9 * s9)
                s215 = (s192 * (s24 * s9)) + (s194 * (s181 + s189)) - 0.5 * ((s0 * s24) * s211)
                s217 = s2 * s9
                s219 = along5 * r1xx * stiffness_weight
                along3 = -1.0 * (column == 3)
                s220 = along3 * r1xz * stiffness_weight
                s221 = s219 - s220
                s223 = along5 * r1yx * stiffness_weight
                s224 = along3 * r1yz * stiffness_weight
                s225 = s223 - s224
                s227 = along5 * r1zx * stiffness_weight
                s228 = along3 * r1zz * stiffness_weight
                s229 = s227 - s228
                s231 = (s221 * axis0_a_x) + (s225 * axis0_a_y) + (s229 * axis0_a_z)
                s234 = (s16 * s231) - (s178 * s29)
                s238 = (s221 * axis1_a_x) + (s225 * axis1_a_y) + (s229 * axis1_a_z)
                s241 = (s186 * s34) + (s22 * s238)
                s246 = (s202 * (s36 * s9)) + (s217 * (s234 + s241)) - 0.5 * (s211 * (s2 * s36))
                s248 = s4 * s9
                s250 = along3 * r1xy * stiffness_weight
                s251 = along4 * r1xx * stiffness_weight
                s252 = s250 - s251
                s254 = along3 * r1yy * stiffness_weight
                s255 = along4 * r1yx * stiffness_weight
                s256 = s254 - s255
                s258 = along3 * r1zy * stiffness_weight
                s259 = along4 * r1zx * stiffness_weight
                s260 = s258 - s259
                s262 = (s252 * axis0_a_x) + (s256 * axis0_a_y) + (s260 * axis0_a_z)
                s265 = (s16 * s262) - (s178 * s41)
                s269 = (s252 * axis1_a_x) + (s256 * axis1_a_y) + (s260 * axis1_a_z)
                s272 = (s186 * s46) + (s22 * s269)
                s277 = (s206 * (s48 * s9)) + (s248 * (s265 + s272)) - 0.5 * (s211 * (s4 * s48))
                s278 = s215 + s246 + s277
                s282 = (s192 * s193) + (s194 * s278) - 0.5 * ((s0 * s50) * s211)
                s283 = s181 + s189 - s282
                s287 = s54 * s9 * after * groove_ea * radius_a
                s288 = s52 * s9 * after * groove_ea * radius_a
                s290 = select(-s53, s278, 0.0)
                s289 = s52 * s54 * after * groove_ea * radius_a
                s294 = (s283 * s287) + (s288 * s290) - 0.5 * (s211 * s289)
                s312 = s64 * s86 * before * groove_ea * radius_a
                s315 = (s174 - s175) * curvature_a
                s316 = s315 * s70
                s319 = (s13 * s316) + (s173 * s68)
                s320 = s315 * s68
                s323 = (s185 * s70) - (s21 * s320)
                along9 = -1.0 * (column == 9)
                s296 = s190 - (along9 * stiffness_weight)
                s324 = s64 * s82
                s326 = s56 * s64
                along10 = -1.0 * (column == 10)
                s299 = s200 - (along10 * stiffness_weight)
                along11 = -1.0 * (column == 11)
                s302 = s204 - (along11 * stiffness_weight)
                s304 = 2.0 * (s296 * s56) + 2.0 * (s299 * s58) + 2.0 * (s302 * s60)
                s307 = (s304 * s64) * (s64 * s64)
                s333 = (s296 * (s64 * s72)) + (s326 * (s319 + s323)) - 0.5 * (s307 * (s56 * s72))
                s336 = s58 * s64
                s339 = (s231 * s68) + (s29 * s316)
                s342 = (s238 * s70) - (s320 * s34)
                s347 = (s299 * (s64 * s76)) + (s336 * (s339 + s342)) - 0.5 * (s307 * (s58 * s76))
                s350 = s60 * s64
                s353 = (s262 * s68) + (s316 * s41)
                s356 = (s269 * s70) - (s320 * s46)
                s361 = (s302 * (s64 * s80)) + (s350 * (s353 + s356)) - 0.5 * (s307 * (s60 * s80))
                s362 = s333 + s347 + s361
                s366 = (s296 * s324) + (s326 * s362) - 0.5 * (s307 * (s56 * s82))
                s367 = s319 + s323 - s366
                s313 = s64 * s84 * before * groove_ea * radius_a
                s368 = select(-s85, s362, 0.0)
                s311 = s84 * s86 * before * groove_ea * radius_a
                s372 = (s312 * s367) + (s313 * s368) - 0.5 * (s307 * s311)
                s383 = (s193 * s202) + (s217 * s278) - 0.5 * (s211 * (s2 * s50))
                s384 = s234 + s241 - s383
                s377 = s9 * s90 * after * groove_ea * radius_a
                s378 = s54 * s90 * after * groove_ea * radius_a
                s388 = (s287 * s384) + (s290 * s377) - 0.5 * (s211 * s378)
                s398 = (s299 * s324) + (s336 * s362) - 0.5 * (s307 * (s58 * s82))
                s399 = s339 + s342 - s398
                s393 = s64 * s93 * before * groove_ea * radius_a
                s392 = s86 * s93 * before * groove_ea * radius_a
                s403 = (s312 * s399) + (s368 * s393) - 0.5 * (s307 * s392)
                s409 = (s302 * s324) + (s350 * s362) - 0.5 * (s307 * (s60 * s82))
                s410 = s353 + s356 - s409
                s415 = s100 * s64 * before * groove_ea * radius_a
                s414 = s100 * s86 * before * groove_ea * radius_a
                s419 = (s312 * s410) + (s368 * s415) - 0.5 * (s307 * s414)
                s429 = (s193 * s206) + (s248 * s278) - 0.5 * (s211 * (s4 * s50))
                s430 = s265 + s272 - s429
                s423 = s9 * s97 * after * groove_ea * radius_a
                s424 = s54 * s97 * after * groove_ea * radius_a
                s434 = (s287 * s430) + (s290 * s423) - 0.5 * (s211 * s424)
                scatter_add(blocks[slots[0 + j]][axis], live * -(s294 + s372), live * -(s388 + s403), live * -(s419 + s434))
                s439 = s4 * s9 * s90 * after * groove_ea * radius_a
                s441 = s4 * s54 * s9 * after * groove_ea * radius_a
                s440 = s4 * s54 * s90 * after * groove_ea * radius_a
                s446 = (s206 * s91) + (s290 * s439) + (s384 * s441) - 0.5 * (s211 * s440)
                s451 = s60 * s64 * s93 * before * groove_ea * radius_a
                s452 = s60 * s64 * s86 * before * groove_ea * radius_a
                s450 = s60 * s86 * s93 * before * groove_ea * radius_a
                s457 = (s302 * s94) + (s368 * s451) + (s399 * s452) - 0.5 * (s307 * s450)
                s461 = s2 * s9 * s97 * after * groove_ea * radius_a
                s463 = s2 * s54 * s9 * after * groove_ea * radius_a
                s462 = s2 * s54 * s97 * after * groove_ea * radius_a
                s468 = (s202 * s98) + (s290 * s461) + (s430 * s463) - 0.5 * (s211 * s462)
                s474 = s100 * s58 * s64 * before * groove_ea * radius_a
                s472 = s58 * s64 * s86 * before * groove_ea * radius_a
                s473 = s100 * s58 * s86 * before * groove_ea * radius_a
                s479 = (s101 * s299) + (s368 * s474) + (s410 * s472) - 0.5 * (s307 * s473)
                s484 = s0 * s9 * s97 * after * groove_ea * radius_a
                s486 = s0 * s54 * s9 * after * groove_ea * radius_a
                s485 = s0 * s54 * s97 * after * groove_ea * radius_a
                s491 = (s192 * s98) + (s290 * s484) + (s430 * s486) - 0.5 * (s211 * s485)
                s497 = s100 * s56 * s64 * before * groove_ea * radius_a
                s495 = s56 * s64 * s86 * before * groove_ea * radius_a
                s496 = s100 * s56 * s86 * before * groove_ea * radius_a
                s502 = (s101 * s296) + (s368 * s497) + (s410 * s495) - 0.5 * (s307 * s496)
                s506 = s4 * s52 * s9 * after * groove_ea * radius_a
                s507 = s4 * s52 * s54 * after * groove_ea * radius_a
                s512 = (s206 * s55) + (s283 * s441) + (s290 * s506) - 0.5 * (s211 * s507)
                s517 = s60 * s64 * s84 * before * groove_ea * radius_a
                s516 = s60 * s84 * s86 * before * groove_ea * radius_a
                s522 = (s302 * s87) + (s367 * s452) + (s368 * s517) - 0.5 * (s307 * s516)
                s527 = s2 * s52 * s9 * after * groove_ea * radius_a
                s528 = s2 * s52 * s54 * after * groove_ea * radius_a
                s533 = (s202 * s55) + (s283 * s463) + (s290 * s527) - 0.5 * (s211 * s528)
                s538 = s58 * s64 * s84 * before * groove_ea * radius_a
                s537 = s58 * s84 * s86 * before * groove_ea * radius_a
                s543 = (s299 * s87) + (s367 * s472) + (s368 * s538) - 0.5 * (s307 * s537)
                s547 = s0 * s9 * s90 * after * groove_ea * radius_a
                s548 = s0 * s54 * s90 * after * groove_ea * radius_a
                s553 = (s192 * s91) + (s290 * s547) + (s384 * s486) - 0.5 * (s211 * s548)
                s558 = s56 * s64 * s93 * before * groove_ea * radius_a
                s557 = s56 * s86 * s93 * before * groove_ea * radius_a
                s563 = (s296 * s94) + (s368 * s558) + (s399 * s495) - 0.5 * (s307 * s557)
                scatter_add(blocks[slots[5 + j]][axis], live * -(s446 + s457 - s468 - s479), live * -(s491 + s502 - s512 - s522), live * -(s533 + s543 - s553 - s563))
                s566 = select(-s119, (s174 * curvature_a), 0.0)
                s573 = ((s185 * s68) + (s21 * s316)) - ((s173 * s70) - (s13 * s320))
                s579 = (s296 * (s123 * s64)) + (s326 * s573) - 0.5 * (s307 * (s123 * s56))
                s586 = ((s238 * s68) + (s316 * s34)) - ((s231 * s70) - (s29 * s320))
                s592 = (s299 * (s127 * s64)) + (s336 * s586) - 0.5 * (s307 * (s127 * s58))
                s599 = ((s269 * s68) + (s316 * s46)) - ((s262 * s70) - (s320 * s41))
                s605 = (s302 * (s131 * s64)) + (s350 * s599) - 0.5 * (s307 * (s131 * s60))
                s611 = (s579 + s592 + s605) * (s86 * before)
                s612 = (s368 * (s133 * before)) + s611
                s621 = ((s16 * s185) - (s178 * s21)) - ((s13 * s186) + (s173 * s22))
                s625 = (s192 * (s137 * s9)) + (s194 * s621) - 0.5 * (s211 * (s0 * s137))
                s632 = ((s16 * s238) - (s178 * s34)) - ((s186 * s29) + (s22 * s231))
                s638 = (s202 * (s141 * s9)) + (s217 * s632) - 0.5 * (s211 * (s141 * s2))
                s645 = ((s16 * s269) - (s178 * s46)) - ((s186 * s41) + (s22 * s262))
                s651 = (s206 * (s145 * s9)) + (s248 * s645) - 0.5 * (s211 * (s145 * s4))
                s657 = (s625 + s638 + s651) * (s54 * after)
                s658 = (s290 * (s147 * after)) + s657
                s663 = curvature_a * groove_ea * radius_a
                scatter_add(blocks[slots[10 + j]][axis], splat(0.0), live * -((s566 + s658 - s612) * s663), live * -(s663 * (s612 + s658)))
                scatter_add(blocks[slots[15 + j]][axis], live * s372, live * s403, live * s419)
                scatter_add(blocks[slots[20 + j]][axis], live * s294, live * s388, live * s434)
    return 1


def measure(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1, n2, n3, n4 = nodes[0], nodes[1], nodes[2], nodes[3], nodes[4]
        groove_ea = batch.rope.groove_ea
        radius_a = parameters[0]
        curvature_a = parameters[1]
        q2y = q[n2][1]
        s119 = 0.01 + (curvature_a * q2y)
        s120 = select(-s119, s119, 0.0)
        after = parameters[9]
        q0x = q[n0][0]
        q4x = q[n4][0]
        s0 = q0x - q4x
        axis0_a_x = parameters[2]
        r1xx = system.rotation[n1][0][0]
        axis0_a_y = parameters[3]
        r1yx = system.rotation[n1][1][0]
        axis0_a_z = parameters[4]
        r1zx = system.rotation[n1][2][0]
        s13 = (axis0_a_x * r1xx) + (axis0_a_y * r1yx) + (axis0_a_z * r1zx)
        q2z = q[n2][2]
        s14 = q2y + q2z + 3.839724354387525 * radius_a
        s15 = s14 * curvature_a
        s16 = elementary.cos(s15)
        axis1_a_x = parameters[5]
        axis1_a_y = parameters[6]
        axis1_a_z = parameters[7]
        s21 = (axis1_a_x * r1xx) + (axis1_a_y * r1yx) + (axis1_a_z * r1zx)
        s22 = elementary.sin(s15)
        q0y = q[n0][1]
        q4y = q[n4][1]
        s2 = q0y - q4y
        q0z = q[n0][2]
        q4z = q[n4][2]
        s4 = q0z - q4z
        s6 = radius_a * radius_a
        s7 = (s0 * s0) + (s2 * s2) + (s4 * s4) + 0.01 * s6
        s9 = 1.0 / (math.sqrt(s7 + 1e-60))
        s25 = s0 * ((s13 * s16) + (s21 * s22)) * s9
        r1xy = system.rotation[n1][0][1]
        r1yy = system.rotation[n1][1][1]
        r1zy = system.rotation[n1][2][1]
        s29 = (axis0_a_x * r1xy) + (axis0_a_y * r1yy) + (axis0_a_z * r1zy)
        s34 = (axis1_a_x * r1xy) + (axis1_a_y * r1yy) + (axis1_a_z * r1zy)
        s37 = s2 * ((s16 * s29) + (s22 * s34)) * s9
        r1xz = system.rotation[n1][0][2]
        r1yz = system.rotation[n1][1][2]
        r1zz = system.rotation[n1][2][2]
        s41 = (axis0_a_x * r1xz) + (axis0_a_y * r1yz) + (axis0_a_z * r1zz)
        s46 = (axis1_a_x * r1xz) + (axis1_a_y * r1yz) + (axis1_a_z * r1zz)
        s49 = s4 * ((s16 * s41) + (s22 * s46)) * s9
        s53 = 0.5735764363510462 + s25 + s37 + s49
        s54 = select(-s53, s53, 0.0)
        before = parameters[8]
        q3x = q[n3][0]
        s56 = q0x - q3x
        q3y = q[n3][1]
        s58 = q0y - q3y
        q3z = q[n3][2]
        s60 = q0z - q3z
        s62 = (s56 * s56) + (s58 * s58) + (s60 * s60) + 0.01 * s6
        s64 = 1.0 / (math.sqrt(s62 + 1e-60))
        s65 = q2y + 3.839724354387525 * radius_a - q2z
        s67 = -(s65 * curvature_a)
        s68 = elementary.cos(s67)
        s70 = elementary.sin(s67)
        s73 = s56 * s64 * ((s13 * s68) + (s21 * s70))
        s77 = s58 * s64 * ((s29 * s68) + (s34 * s70))
        s81 = s60 * s64 * ((s41 * s68) + (s46 * s70))
        s85 = 0.5735764363510462 + s73 + s77 + s81
        s86 = select(-s85, s85, 0.0)
        s160 = (s120 * s120) + ((after * after) * (s54 * s54)) + ((before * before) * (s86 * s86))
        system.potential += lane_sum(live * 0.5 * (s160 * groove_ea * radius_a))
    return 1
