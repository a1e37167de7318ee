<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** A number does not fit its type. */
class RangeException extends \RangeException implements \Cassandra\Exception {}
