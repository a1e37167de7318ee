<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * An immutable number. Arithmetic takes an operand of the same class and returns a new object; it throws rather than
 * wrap around. Numbers compare by value with their own class, and with ints and floats.
 */
interface Numeric
{
    /**
     * The sum.
     *
     * @param static $num
     * @return static
     * @throws Exception\RangeException
     */
    public function add($num);

    /**
     * The difference.
     *
     * @param static $num
     * @return static
     * @throws Exception\RangeException
     */
    public function sub($num);

    /**
     * The product.
     *
     * @param static $num
     * @return static
     * @throws Exception\RangeException
     */
    public function mul($num);

    /**
     * The quotient. Integers are cut toward zero.
     *
     * @param static $num
     * @return static
     * @throws Exception\RangeException
     * @throws Exception\DivideByZeroException
     */
    public function div($num);

    /**
     * The remainder, with the sign of this number.
     *
     * @param static $num
     * @return static
     * @throws Exception\DivideByZeroException
     */
    public function mod($num);

    /**
     * The absolute value.
     *
     * @return static
     * @throws Exception\RangeException
     */
    public function abs();

    /**
     * The number with the other sign.
     *
     * @return static
     * @throws Exception\RangeException
     */
    public function neg();

    /**
     * The square root. For integers, its whole part.
     *
     * @return static
     * @throws Exception\RangeException
     */
    public function sqrt();

    /**
     * The whole part, as `(int)` gives it.
     *
     * @return int
     * @throws Exception\RangeException
     */
    public function toInt();

    /**
     * The nearest float, as `(float)` gives it.
     *
     * @return float
     * @throws Exception\RangeException
     */
    public function toDouble();
}
