<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** The operation has no meaning for this object, such as writing to a result. */
class DomainException extends \DomainException implements \Cassandra\Exception {}
