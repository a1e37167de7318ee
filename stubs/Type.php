<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * A CQL type. Types compare by structure: `text` equals `varchar`, and a user type's name does not count. A type also
 * equals the string that it prints as. The driver accepts only its own subclasses.
 */
abstract class Type implements \Stringable
{
    /**
     * The type's name without its parameters: `int`, `list`.
     *
     * @return string|null
     */
    abstract public function name();

    /** The whole type: `map<text, list<int>>`. */
    abstract public function __toString(): string;

    public static function ascii(): Type\Scalar {}

    public static function bigint(): Type\Scalar {}

    public static function blob(): Type\Scalar {}

    public static function boolean(): Type\Scalar {}

    public static function counter(): Type\Scalar {}

    public static function date(): Type\Scalar {}

    public static function decimal(): Type\Scalar {}

    public static function double(): Type\Scalar {}

    public static function duration(): Type\Scalar {}

    public static function float(): Type\Scalar {}

    public static function inet(): Type\Scalar {}

    public static function int(): Type\Scalar {}

    public static function smallint(): Type\Scalar {}

    public static function text(): Type\Scalar {}

    public static function time(): Type\Scalar {}

    public static function timestamp(): Type\Scalar {}

    public static function timeuuid(): Type\Scalar {}

    public static function tinyint(): Type\Scalar {}

    public static function uuid(): Type\Scalar {}

    public static function varchar(): Type\Scalar {}

    public static function varint(): Type\Scalar {}

    /** A `list`. */
    public static function collection(Type $type): Type\Collection {}

    public static function set(Type $type): Type\Set {}

    public static function map(Type $keyType, Type $valueType): Type\Map {}

    public static function tuple(Type ...$types): Type\Tuple {}

    /** A user type without a name, from name, type, name, type and so on. */
    public static function userType(string|Type ...$types): Type\UserType {}
}
